#ifndef RIDL_TOOLS_RIDL_COMPLETE_H
#define RIDL_TOOLS_RIDL_COMPLETE_H

/* For ridl.bash: prints what may replace `fragment`, which is the end of the last word of `line`
 * (bash breaks a word at a colon). Never starts a broker. Gives the exit status. */
int complete(char *line, const char *fragment);

#endif
