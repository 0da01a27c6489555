#include "simd/coefficients.h"

const float rt_exp_polynomial[] = {0.00139464886F, 0.00836917788F, 0.0416662625F, 0.166665158F, 0.5F, 1, 1};
const float rt_erf_polynomial[] = {7.88249704e-05F, -0.000801885497F, 0.00518931194F, -0.0268543288F,
                                   0.112835975F,    -0.376126269F,    1.12837917F};
const float rt_log_erfc_polynomial[] = {-1.81733613e-05F, 0.000269120495F, -0.00196865F, 0.0100043647F,
                                        -0.0415442009F,   -0.843110922F,   -2.63896725F, -1.84960551F};
