# Where an Object is, and how it looks, in one frame.
Point3D center
BoundingBox[] bbox
TextureType[] texture
string frame_id
