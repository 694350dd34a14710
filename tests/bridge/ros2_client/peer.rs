//! A ROS 2 node made with the ros2-client crate, on RustDDS. As `client` it uses the test robot's
//! topic, service and action, and prints what it gets. As `server` it stands in for that robot.
use ros2_client::action::{ActionClientQosPolicies, ActionServerQosPolicies, GoalEndStatus};
use ros2_client::builtin_interfaces::Time;
use ros2_client::qos::{Durability, History};
use ros2_client::*;
use serde::{Deserialize, Serialize};
use std::{thread, time::Duration};

use futures::executor::block_on;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct PoseStamped {
    sec: i32,
    nanosec: u32,
    frame_id: String,
    position: [f64; 3],
    orientation: [f64; 4],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Switch(bool);
impl Message for Switch {}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Switched(bool, String);
impl Message for Switched {}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Counted(String, f64, Vec<i32>);
impl Message for Counted {}

fn qos() -> QosProfile {
    QosProfile::publisher_default()
        .durability(Durability::Volatile)
        .history(History::KeepLast { depth: 100 })
}

fn name(base: &str) -> Name {
    Name::new("/", base).unwrap()
}

fn pose_topic(node: &Node) -> dds::rustdds::Topic {
    let pose = MessageTypeName::new("geometry_msgs", "PoseStamped");
    node.create_topic(&name("pose"), pose, &qos()).unwrap()
}

fn poll<T>(mut look: impl FnMut() -> Option<T>) -> T {
    loop {
        match look() {
            Some(found) => return found,
            None => thread::sleep(Duration::from_millis(5)),
        }
    }
}

fn client(node: &mut Node) {
    let (mapping, set_bool) =
        (ServiceMapping::Cyclone, ServiceTypeName::new("std_srvs", "SetBool"));
    let power = node
        .create_client::<Switch, Switched>(mapping, &name("power"), &set_bool, qos(), qos())
        .unwrap();
    let policies = ActionClientQosPolicies {
        goal_service: qos(),
        result_service: qos(),
        cancel_service: qos(),
        feedback_subscription: qos(),
        status_subscription: qos().durability(Durability::TransientLocal),
    };
    let action = ActionTypeName::new("test_bridge", "Count");
    let count = node
        .create_action_client::<i32, Counted, i32>(mapping, &name("count"), &action, policies)
        .unwrap();
    let poses = node.create_subscription::<PoseStamped>(&pose_topic(node), None).unwrap();

    let (pose, _) = poll(|| poses.take().unwrap());
    println!("pose in {}, ratio {}", pose.frame_id, f64::from(pose.sec) / pose.position[1]);
    drop(poses);
    block_on(async {
        power.wait_for_service(node).await;
        count.goal_client().wait_for_service(node).await;
        count.result_client().wait_for_service(node).await;
        count.cancel_client().wait_for_service(node).await;
        for wanted in [true, false] {
            println!("{:?}", power.async_call_service(Switch(wanted)).await.unwrap());
        }

        println!("accepted {}", count.async_send_goal(-1).await.unwrap().1.accepted);
        let (goal, _) = count.async_send_goal(3).await.unwrap();
        for _ in 0..3 {
            println!("feedback {}", poll(|| count.receive_feedback(goal).unwrap()));
        }
        println!("{:?}", count.async_request_result(goal).await.unwrap());

        let (goal, _) = count.async_send_goal(0).await.unwrap();
        for _ in 0..2 {
            let answer = count.async_cancel_goal(goal, Time::ZERO).await.unwrap();
            println!("cancel {:?} {}", answer.return_code, answer.goals_canceling.len());
            println!("{:?}", count.async_request_result(goal).await.unwrap());
        }
        let statuses = poll(|| {
            let list = count.receive_status().unwrap()?.status_list;
            let statuses: Vec<_> = list.iter().map(|each| format!("{:?}", each.status)).collect();
            statuses.iter().any(|each| each == "Canceled").then_some(statuses)
        });
        println!("statuses {}", statuses.join(" "));
    });
}

type Counter = AsyncActionServer<i32, Counted, i32>;

async fn count_up(server: &Counter, goal: action::NewGoalHandle<i32>, up_to: i32) {
    let goal = server.accept_goal(goal).await.unwrap();
    let goal = server.start_executing_goal(goal).await.unwrap();
    for number in 1..=up_to {
        server.publish_feedback(goal, number).await.unwrap();
    }
    let status = if up_to == 0 {
        let cancel = server.receive_cancel_request().await.unwrap();
        assert!(cancel.contains_goal(&goal.goal_id()));
        server.respond_to_cancel_requests(&cancel, cancel.goals()).await.unwrap();
        GoalEndStatus::Canceled
    } else {
        GoalEndStatus::Succeeded
    };
    let result = Counted("done".into(), f64::from(up_to) / 2.0, (1..=up_to).collect());
    server.send_result_response(goal, status, result).await.unwrap();
}

fn server(node: &mut Node) {
    let (mapping, set_bool) =
        (ServiceMapping::Cyclone, ServiceTypeName::new("std_srvs", "SetBool"));
    let power = node
        .create_server::<Switch, Switched>(mapping, &name("power"), &set_bool, qos(), qos())
        .unwrap();
    let policies = ActionServerQosPolicies {
        goal_service: qos(),
        result_service: qos(),
        cancel_service: qos(),
        feedback_publisher: qos(),
        status_publisher: qos().durability(Durability::TransientLocal),
    };
    let action = ActionTypeName::new("test_bridge", "Count");
    let count = node.create_action_server(mapping, &name("count"), &action, policies).unwrap();
    let count = Counter::new(count);
    let poses = node.create_publisher::<PoseStamped>(&pose_topic(node), None).unwrap();

    thread::spawn(move || {
        loop {
            let goal = block_on(count.receive_new_goal()).unwrap();
            match count.get_new_goal(goal).unwrap() {
                ..0 => block_on(count.reject_goal(goal)).unwrap(),
                up_to => block_on(count_up(&count, goal, up_to)),
            }
        }
    });
    for sec in 1.. {
        if let Some((id, Switch(wanted))) = power.receive_request().unwrap() {
            power.send_response(id, Switched(wanted, "from Rust".into())).unwrap();
        }
        let (position, orientation) = ([0.0, f64::from(sec) / 4.0, 0.0], [0.0, 0.0, 0.0, 1.0]);
        let pose = PoseStamped { sec, nanosec: 0, frame_id: "map".into(), position, orientation };
        poses.publish(pose).unwrap();
        thread::sleep(Duration::from_millis(20));
    }
}

fn main() {
    let domain = std::env::var("ROS_DOMAIN_ID").unwrap().parse().unwrap();
    let context = Context::with_options(ContextOptions::new().domain_id(domain)).unwrap();
    let mut node =
        context.new_node(NodeName::new("/", "peer").unwrap(), NodeOptions::new()).unwrap();
    let spinner = node.spinner().unwrap();
    thread::spawn(|| block_on(spinner.spin()));
    match std::env::args().nth(1).as_deref() {
        Some("server") => server(&mut node),
        _ => client(&mut node),
    }
}
