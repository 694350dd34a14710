#ifndef EXAMPLES_DEMO_SUPPORT_SCENE_H
#define EXAMPLES_DEMO_SUPPORT_SCENE_H

/* Draws the depth of a ball that circles over a floor, before a wall, at a moment in time. */
void scene_draw(float *metres, int width, int height, double seconds);

#endif
