Point position
Quaternion orientation
