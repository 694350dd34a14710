rosbag2_bagfile_information:
  version: 8
  storage_identifier: "mcap"
  starting_time:
    nanoseconds_since_epoch: 1799067801466839393
  duration:
    nanoseconds: 862160836
  message_count: 16
  topics_with_message_count:
  - topic_metadata:
      name: "/com_example_wheels/example/base/cmd_vel"
      type: "geometry_msgs/msg/Twist"
      serialization_format: "cdr"
      offered_qos_profiles: ""
      type_description_hash: "RIHS01_9c45bf16fe0983d80e3cfe750d6835843d265a9a6c46bd2e609fcddde6fb8d2a"
    message_count: 1
  - topic_metadata:
      name: "/com_example_navigator/robonix/prm/base/navigate/goal"
      type: "ridl_calls/msg/GeometryMsgsPoseStampedGoal"
      serialization_format: "cdr"
      offered_qos_profiles: ""
      type_description_hash: "RIHS01_79cba3e5a3491067f44a359acb6db2405cd2fa29cb4ddcd08bc50cba1578b92b"
    message_count: 1
  - topic_metadata:
      name: "/com_example_navigator/robonix/prm/base/navigate/events"
      type: "ridl_calls/msg/Event"
      serialization_format: "cdr"
      offered_qos_profiles: ""
      type_description_hash: "RIHS01_3466ac2504eb95379244d6e829c8216dc4dbe3d864998f6e4b2c50e4e408ab12"
    message_count: 4
  - topic_metadata:
      name: "/com_example_base/robonix/hal/base/motion_cmd/goal"
      type: "ridl_calls/msg/GeometryMsgsTwistGoal"
      serialization_format: "cdr"
      offered_qos_profiles: ""
      type_description_hash: "RIHS01_ce22701cb93a1c0554aa7476446e473f41e2fe373657834b9a9da1b445822a69"
    message_count: 1
  - topic_metadata:
      name: "/com_example_base/robonix/hal/base/motion_cmd/progress"
      type: "ridl_calls/msg/NavMsgsOdometryProgress"
      serialization_format: "cdr"
      offered_qos_profiles: ""
      type_description_hash: "RIHS01_bc732fdc3fddafcca8294ff96828ecf90fab7e465178bc770ad65b777799f31c"
    message_count: 5
  - topic_metadata:
      name: "/com_example_base/robonix/hal/base/motion_cmd/result"
      type: "ridl_calls/msg/RobonixMsgCommandResultResult"
      serialization_format: "cdr"
      offered_qos_profiles: ""
      type_description_hash: "RIHS01_f78acbf5c783b4f1cc89ff53f2c1d082a8eea173691e421a86d6e1d2532e5c95"
    message_count: 1
  - topic_metadata:
      name: "/com_example_base/robonix/hal/base/motion_cmd/events"
      type: "ridl_calls/msg/Event"
      serialization_format: "cdr"
      offered_qos_profiles: ""
      type_description_hash: "RIHS01_3466ac2504eb95379244d6e829c8216dc4dbe3d864998f6e4b2c50e4e408ab12"
    message_count: 3
  compression_format: ""
  compression_mode: ""
  relative_file_paths:
  - "format1_commands_0.mcap"
  files:
  - path: "format1_commands_0.mcap"
    starting_time:
      nanoseconds_since_epoch: 1799067801466839393
    duration:
      nanoseconds: 862160836
    message_count: 16
  custom_data:
    ridl.format: "1"
  ros_distro: "ridl"
