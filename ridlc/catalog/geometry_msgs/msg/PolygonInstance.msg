Polygon polygon
int64 id
