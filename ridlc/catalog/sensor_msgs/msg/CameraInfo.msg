# Matrices go by rows. k[0] is 0 until the camera is calibrated.
std_msgs/Header header   # the image's own
uint32 height            # pixels, at calibration
uint32 width
string distortion_model  # such as plumb_bob
float64[] d              # that model's coefficients
float64[9] k             # raw image: fx 0 cx, 0 fy cy, 0 0 1
float64[9] r             # rotation that rectifies a stereo pair
float64[12] p            # rectified image: 3x4 projection
uint32 binning_x         # sensor pixels to an image pixel; 0 means 1
uint32 binning_y
RegionOfInterest roi     # before binning; all 0 means the whole sensor
