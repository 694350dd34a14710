#include "scene.h"

#include <math.h>

/* Metres from the camera, whose x is right, y down and z ahead. */
static const float wall_z = 4, floor_y = 1, ball_radius = 0.4f;

void scene_draw(float *metres, int width, int height, double seconds)
{
    float ball_x = (float)sin(2 * seconds);
    float ball_z = 2.5f - (float)cos(2 * seconds);
    float outside = ball_x * ball_x + ball_z * ball_z - ball_radius * ball_radius;
    float per_pixel = 1.2f / (float)width;

    /* A pixel's ray is (x, y, 1), so the distance along it is the depth. */
    for (int row = 0; row < height; row++) {
        float y = ((float)row - (float)height / 2) * per_pixel;
        float background = y * wall_z > floor_y ? floor_y / y : wall_z;
        for (int column = 0; column < width; column++) {
            float x = ((float)column - (float)width / 2) * per_pixel;
            float length = x * x + y * y + 1;
            float towards = x * ball_x + ball_z;
            float hit = towards * towards - length * outside;
            *metres++ = hit > 0 ? (towards - sqrtf(hit)) / length : background;
        }
    }
}
