import pytest
import ridl
from support import PATIENCE, POSE, PROCESS


def test_providers_are_listed_and_watched(node):
    watcher = node.watch(PROCESS)
    with node.provide(PROCESS) as server:
        expected = ridl.Provider(
            node.name, PROCESS, server.channel, ridl.Kind.COMMAND, (1, 2), True
        )
        assert node.providers("test/*") == [expected]
        assert watcher.take(PATIENCE) == expected
        with pytest.raises(ridl.Exists, match=PROCESS):
            node.provide(PROCESS)
    assert watcher.take(PATIENCE) == expected._replace(present=False)


def test_a_contract_describes_itself(node):
    contract = node.contract(PROCESS)
    assert (contract.version, contract.input.name) == ((1, 2), "sensor_msgs/msg/Image")
    assert ridl.Annotation(None, "desc", None, "Images in every role.") in contract.annotations
    assert "command process" in contract.text and "uint8[] data" in contract.result.definition
    assert isinstance(node.provide(contract), ridl.Server)
    with pytest.raises(ridl.Invalid, match="test/nothing"):
        node.connect("test/nothing")
    with pytest.raises(ridl.Invalid, match="provider must be named"):
        node.connect(PROCESS)


def test_options_reach_the_library(node, pair):
    publisher, subscriber = pair(POSE, {"transport": "shm"}, latest_only=True, wait="sleep")
    for x in range(3):
        publisher.publish(pose={"position": (x, 0, 0)})
    newest = subscriber.take(PATIENCE)
    assert (newest.pose.position.x, ridl.info(newest).lost, subscriber.transport) == (2, 2, "shm")
    with pytest.raises(TypeError, match="no option 'history'; it has .*latest_only"):
        node.connect(POSE, history=1)
    with pytest.raises(ridl.Limit, match="max_holds"):
        node.connect(POSE, max_holds=2**40)
    with pytest.raises(ValueError, match="'spin'"):
        node.connect(POSE, wait="busy")
    node.close()
    with pytest.raises(ridl.Closed, match="test.node"):
        node.providers()
