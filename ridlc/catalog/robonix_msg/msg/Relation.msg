RelationType relation_type
string target_entity_id  # the other Object's id
