rosbag2_bagfile_information:
  version: 8
  storage_identifier: "mcap"
  starting_time:
    nanoseconds_since_epoch: 1799065464739870839
  duration:
    nanoseconds: 256711705
  message_count: 11
  topics_with_message_count:
  - topic_metadata:
      name: "/com_example_slam/robonix/hal/localization/pose"
      type: "geometry_msgs/msg/PoseStamped"
      serialization_format: "cdr"
      offered_qos_profiles: "- history: 1\n  depth: 1\n  reliability: 1\n  durability: 1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec: 9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n    sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions: false"
      type_description_hash: "RIHS01_10f3786d7d40fd2b54367835614bff85d4ad3b5dab62bf8bca0cc232d73b4cd8"
    message_count: 7
  - topic_metadata:
      name: "/com_example_slam/robonix/system/debug/ping/request"
      type: "ridl_calls/msg/StdMsgsStringRequest"
      serialization_format: "cdr"
      offered_qos_profiles: ""
      type_description_hash: "RIHS01_1b1ab873310bf72d23d6f167874e762712ef57f034eea4c7404211be496a462d"
    message_count: 1
  - topic_metadata:
      name: "/com_example_slam/robonix/system/debug/ping/response"
      type: "ridl_calls/msg/StdMsgsStringResponse"
      serialization_format: "cdr"
      offered_qos_profiles: ""
      type_description_hash: "RIHS01_d959fe8972bb5f21970eb416fea6c40a6acbcf61b38c4f17b04ddda5af260e4e"
    message_count: 1
  - topic_metadata:
      name: "/com_example_slam/robonix/system/debug/ping/events"
      type: "ridl_calls/msg/Event"
      serialization_format: "cdr"
      offered_qos_profiles: ""
      type_description_hash: "RIHS01_3466ac2504eb95379244d6e829c8216dc4dbe3d864998f6e4b2c50e4e408ab12"
    message_count: 2
  compression_format: ""
  compression_mode: ""
  relative_file_paths:
  - "format1_0.mcap"
  - "format1_1.mcap"
  files:
  - path: "format1_0.mcap"
    starting_time:
      nanoseconds_since_epoch: 1799065464739870839
    duration:
      nanoseconds: 230
    message_count: 5
  - path: "format1_1.mcap"
    starting_time:
      nanoseconds_since_epoch: 1799065464995713588
    duration:
      nanoseconds: 868956
    message_count: 6
  custom_data:
    ridl.format: "1"
  ros_distro: "ridl"
