float64 m    # mass, kg
Vector3 com  # centre of mass, m

# The upper triangle of the inertia tensor, kg m^2.
float64 ixx
float64 ixy
float64 ixz
float64 iyy
float64 iyz
float64 izz
