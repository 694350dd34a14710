uint8 COVARIANCE_TYPE_UNKNOWN=0
uint8 COVARIANCE_TYPE_APPROXIMATED=1
uint8 COVARIANCE_TYPE_DIAGONAL_KNOWN=2
uint8 COVARIANCE_TYPE_KNOWN=3

std_msgs/Header header          # the antenna's frame
NavSatStatus status
float64 latitude                # degrees north, WGS 84
float64 longitude               # degrees east
float64 altitude                # m over the ellipsoid, or NaN
float64[9] position_covariance  # m^2, 3x3 by rows: east, north, up
uint8 position_covariance_type
