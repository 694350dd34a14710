std_msgs/Header header
PolygonInstance polygon
