/* What the keeper's children wrote to their standard error, kept to explain a failed start. */
#ifndef RIDL_KEEPER_TRANSCRIPT_H
#define RIDL_KEEPER_TRANSCRIPT_H

enum {
    TRANSCRIPT_SUMMARY_SIZE = 400
};

/* A file that keeps the first few lines written to it; -1 with errno set on failure. */
int transcript_open(void);

/* Its complaints as one line, without colours, times or routine remarks. */
void transcript_summarize(int transcript, char summary[TRANSCRIPT_SUMMARY_SIZE]);

#endif
