#pragma once

enum { RADIUS = 3 };

/* Smooths n samples with 2 * RADIUS + 1 weights. */
void filter(int n, const float *in, const float *weights, float *out);
