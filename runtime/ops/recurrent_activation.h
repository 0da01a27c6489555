// The functions that an LSTM, GRU or RNN names in its attributes.
#pragma once
#include "kernels/arguments.h"

typedef struct {
    int function;
    double alpha, beta, clip;
} rt_activation;

// Reads `count` for each direction. By default the first of several is Sigmoid, and any other Tanh.
void rt_activations_read(const rt_node *node, rt_activation *activations, size_t count, size_t directions);

double rt_activate(const rt_activation *activation, double x);
double rt_activate_gate(const rt_activation *activation, double x); // Clips x first.
