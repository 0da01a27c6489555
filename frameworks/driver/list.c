// The frameworks whose libraries the driver can run.
#include "reducer/verify/driver/driver.h"

extern const sp_runner sp_infer_runner, sp_onnxruntime_runner, sp_tflite_runner;
const sp_runner *const sp_runners[] = {&sp_infer_runner, &sp_onnxruntime_runner, &sp_tflite_runner, NULL};
