# One thing in the semantic map.
string id
string label
Relation[] relations
string[] registered_skills
string[] registered_primitives
FrameMapping[] frame_mapping
