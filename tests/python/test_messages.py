import copy
import mmap
import pickle
from pathlib import Path

import numpy as np
import pytest
import ridl
from support import DEPTH, PATIENCE, POSE

EVERYTHING = {
    "flag": True,
    "octet": 255,
    "letter": 65,
    "i8": -128,
    "u8": 255,
    "i16": -32768,
    "u16": 65535,
    "i32": -(2**31),
    "u32": 2**32 - 1,
    "i64": -(2**63),
    "u64": 2**64 - 1,
    "f32": 0.5,
    "f64": -1e300,
    "text": "Grüß\0 日本",
    "short": "abcd",
    "wide": "🤖 ü",
    "from": 7,
    "float": 1.5,
    "fixed": [1, 2, 3],
    "flags": [True, False],
    "ranges": [0.5, np.inf],
    "few": [-1, 2],
    "data": list(range(256)) * 20,
    "names": ["", "elbow"],
    "pair": ["a", "b"],
    "labels": [{"text": "cup", "rank": -1}],
    "points": [{"x": 1, "y": 2, "z": 3}, {"x": 4, "y": 5, "z": 6}],
}


@pytest.fixture
def through(pair):
    """Publishes, and gives what was taken."""
    ends = {}

    def send(contract, message=None, /, **fields):
        publisher, subscriber = ends[contract] = ends.get(contract) or pair(contract)
        publisher.publish(message, **fields)
        return subscriber.take(PATIENCE)

    return send


def test_every_kind_of_field_arrives(through):
    message = through("test/everything", EVERYTHING)
    plain = ridl.to_dict(message)
    assert plain.pop("pose")["pose"]["orientation"] == {"x": 0, "y": 0, "z": 0, "w": 1}
    np.testing.assert_equal(plain, EVERYTHING)
    assert (message.from_, message.few.dtype, message.flags.dtype) == (7, "i2", bool)
    assert message.names == ["", "elbow"] and message.names.index("elbow") == 1
    assert message.points[-1].z == 6 and [point.x for point in message.points[::-1]] == [4, 1]
    assert ridl.as_records(message, "points")["y"].tolist() == [2, 5]
    assert "labels=[Label(text='cup', rank=-1)]" in repr(message)
    assert "data=<5120 uint8>" in repr(message) and "labels" in dir(message)


def test_a_message_is_sent_again_copied_and_pickled(through):
    first = through("test/everything", EVERYTHING)
    assert through("test/everything", first) == first
    assert through("test/everything", ridl.to_dict(first)) == first
    assert pickle.loads(pickle.dumps(first)) == copy.deepcopy(first) == first
    assert ridl.load_type("test_py/msg/Everything").decode(ridl.to_cdr(first)) == first
    changed = through("test/everything", first, text="other", labels=first.labels[:] * 2)
    assert changed != first and (changed.text, len(changed.labels)) == ("other", 2)
    own = ridl.copy(first.points[1])
    own.x = 9
    assert (own.x, own.y, first.points[1].x) == (9, 5, 4)


def test_a_copy_of_a_part_keeps_only_that_part(through):
    header = through(DEPTH, header={"frame_id": "lens"}, data=bytes(1 << 20)).header
    assert pickle.loads(pickle.dumps(header)) == header

    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE

    before = resident()
    copies = [ridl.copy(header) for _ in range(100)]
    assert resident() - before < 10 << 20 and copies[-1].frame_id == "lens"


def test_constants_are_attributes(through):
    message = through("test/everything")
    wanted = {"LEAST": -128, "MOST": 2**64 - 1, "HALF": 0.5, "YES": True}
    assert ridl.type_of(message).constants == {**wanted, "GREETING": "Grüß", "ROBOT": "🤖"}
    assert message.LEAST == -128 and message.YES is True and "YES" not in ridl.to_dict(message)
    assert ridl.load_type("sensor_msgs/msg/PointField").constants["FLOAT32"] == 7


def test_a_loans_array_is_changed_in_place(pair):
    publisher, subscriber = pair("test/everything")
    with publisher.loan(4 * 2000) as loan:
        loan.ranges = np.array([1.5, np.inf, 1e-60, 3] * 500)
        loan.ranges *= 2
        loan.fixed = (1, 2, 3)
        loan.fixed = loan.fixed[::-1]
    message = subscriber.take(PATIENCE)
    assert message.ranges.tolist() == [3, np.inf, 0, 6] * 500
    assert message.fixed.tolist() == [3, 2, 1]


def test_coordinates_behind_another_field_are_frozen_like_any_array(pair):
    publisher, subscriber = pair("test/cloud")
    with publisher.loan() as cloud:
        ridl.alloc_points(cloud, 2, [(name, "f4") for name in "txyz"])["t"] = 9
        xyz = ridl.as_xyz(cloud)
        xyz[:] = [[1, 2, 3], [4, 5, 6]]
    assert ridl.as_points(subscriber.take(PATIENCE)).tolist() == [(9, 1, 2, 3), (9, 4, 5, 6)]
    assert not xyz.flags.writeable


def test_records_are_assigned_by_name(through):
    points = np.array([(3, 2, 1)], [(name, "f8") for name in "zyx"])
    labels = np.array([(4, "cup")], [("rank", "i8"), ("text", "U3")])
    message = through("test/everything", points=points, labels=labels)
    assert ridl.as_records(message, "points").tolist() == [(1, 2, 3)]
    assert ridl.to_dict(message.labels[0]) == {"text": "cup", "rank": 4}
    with pytest.raises(AttributeError, match="no field 'r'"):
        through("test/everything", points=np.zeros(1, [(name, "f4") for name in "rgb"]))


def test_points_keep_their_values_or_are_refused(through):
    points = np.array([(1, 2, 3)], [(name, ">f4") for name in "xyz"])
    assert ridl.as_xyz(through("test/cloud", ridl.from_points(points))).tolist() == [[1, 2, 3]]
    with pytest.raises(OverflowError, match="float32"):
        ridl.from_points([[1e39, 0, 0]])


def test_defaults_of_many_items_find_room(through):
    message = through("test/everything", labels=[{}] * 500)
    assert message.f64 == 2.5 and message.labels[499].text.startswith("unnamed")


@pytest.mark.parametrize(
    ("fields", "error", "words"),
    [
        ({"txet": ""}, AttributeError, "no field 'txet'"),
        ({"i8": 128}, OverflowError, "range of 'i8'"),
        ({"u64": -1}, OverflowError, "range of 'u64'"),
        ({"i64": 2**63}, OverflowError, "range of 'i64'"),
        ({"flag": 2}, OverflowError, "range of 'flag'"),
        ({"f32": 1e39}, OverflowError, "range of 'f32'"),
        ({"i32": 1.5}, TypeError, "'i32' takes a whole number"),
        ({"f64": "1"}, TypeError, "'f64' takes a number"),
        ({"text": b"x"}, TypeError, "'text' takes a str"),
        ({"short": "abcde"}, ridl.Limit, "bound of 'short'"),
        ({"few": [1] * 4}, ridl.Limit, "bound of 'few'"),
        ({"fixed": [1, 2]}, ValueError, "takes 3 items"),
        ({"names": "abc"}, TypeError, "'names' takes a list"),
        ({"data": np.ones(3, "f4")}, TypeError, "uint8, not float32"),
        ({"data": np.array([1, 256])}, OverflowError, "out of its range"),
        ({"ranges": np.array([np.inf, -1e39])}, OverflowError, "out of its range"),
        ({"ranges": np.ones(2, "f4").tobytes()}, TypeError, "frombuffer"),
        ({"points": np.full((1, 3), 1e39)}, OverflowError, "'points' takes float32"),
        ({"data": 3}, TypeError, "array or a list"),
        ({"wide": "a\0b"}, ValueError, "zero"),
        ({"points": [(1, 2)]}, ValueError, "has 3 fields"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(node, fields, error, words):
    with pytest.raises(error, match=words):
        node.provide("test/everything", transport="shm").publish(fields)


def test_arrays_of_any_form_are_copied_in(through):
    message = through(
        "test/everything",
        data=b"\x01\x02",
        fixed=np.arange(6, dtype=">i4")[::2],
        few=np.array([[1, -2, 3]]),
        flag=np.True_,
        u8=np.int64(3),
        points=np.arange(6).reshape(2, 3),
    )
    assert (message.data.tolist(), message.fixed.tolist()) == ([1, 2], [0, 2, 4])
    assert (message.few.tolist(), message.flag, message.u8) == ([1, -2, 3], True, 3)
    assert message.points[1].y == 4


def test_a_loan_is_built_in_place(pair, through):
    header = through(POSE, header={"stamp": (3, 4)}).header
    publisher, subscriber = pair("test/everything")
    with publisher.loan(4000) as loan:
        loan.pose.header = header
        loan.fixed[1] = 8
        ridl.alloc(loan, "names", 2)[1] = "b"
        ridl.alloc(loan, "labels", 1)[0].rank = 5
        ridl.alloc(loan, "data", 3000)[:] = 7
        ridl.truncate(loan, "data", 2)
        with pytest.raises(TypeError, match="not this std_msgs/msg/Header"):
            loan.pose = header
    message = subscriber.take(PATIENCE)
    assert (message.pose.header.frame_id, ridl.nanoseconds(message.pose.header.stamp)) == (
        "map",
        3_000_000_004,
    )
    assert (message.fixed[1], message.names, message.labels[0].rank) == (8, ["", "b"], 5)
    assert message.data.tolist() == [7, 7]


def test_a_cut_off_loan_is_not_sent(pair):
    publisher, subscriber = pair(DEPTH)
    loan = publisher.loan()
    with pytest.raises(ridl.NoRoom, match="needs a loan with room"):
        ridl.alloc_image(loan, 100, 100, "rgb8")
    with pytest.raises(ridl.NoRoom, match="incomplete"):
        publisher.publish(loan)
    with pytest.raises(KeyError), publisher.loan():
        raise KeyError
    publisher.publish(width=1)
    assert subscriber.take(PATIENCE).width == 1


@pytest.mark.parametrize(
    ("encoding", "dtype", "shape"),
    [
        ("bgr8", "u1", (4, 5, 3)),
        ("rgba16", "u2", (4, 5, 4)),
        ("mono16", ">u2", (4, 5)),
        ("bayer_rggb8", "u1", (4, 5)),
        ("yuv422", "u1", (4, 6, 2)),
        (None, "f8", (4, 5, 2)),
        (None, "i2", (0, 5)),
    ],
)
def test_images_keep_their_shape(through, encoding, dtype, shape):
    pixels = np.arange(np.prod(shape)).astype(dtype).reshape(shape)[::-1]
    image = ridl.as_image(through(DEPTH, ridl.from_image(pixels, encoding)))
    assert image.dtype == dtype
    np.testing.assert_array_equal(image, pixels)


def test_an_images_step_is_obeyed_and_checked(through):
    padded = {"height": 2, "width": 2, "step": 3, "encoding": "mono8", "data": bytes(range(6))}
    assert ridl.as_image(through(DEPTH, padded)).tolist() == [[0, 1], [3, 4]]
    for lie, words in [
        ({"height": 3}, "has 6 bytes"),
        ({"height": 2**32 - 1, "step": 2**32 - 1}, "has 6 bytes"),
        ({"step": 1}, "too short"),
        ({"encoding": "jpeg"}, "'jpeg'"),
    ]:
        with pytest.raises(ValueError, match=words):
            ridl.as_image(through(DEPTH, padded, **lie))
    with pytest.raises(ValueError, match="bgr8 is not 1 channels of float32"):
        ridl.from_image(np.ones((2, 2), "f4"), "bgr8")


def test_point_clouds_are_structured_arrays(through):
    names = ["ring", "x", "y", "z", "normal"]
    formats = ["u2", "f4", "f4", "f4", "(3,)f8"]
    points = np.zeros((2, 3), {"names": names, "formats": formats, "offsets": [0, 4, 8, 12, 24]})
    points["y"], points["ring"], points["normal"] = [[1, 2, 3], [4, 5, 6]], 9, (0, 0, 1)
    cloud = through("test/cloud", ridl.from_points(points))
    assert (cloud.point_step, cloud.row_step, cloud.fields[4].count) == (48, 144, 3)
    np.testing.assert_array_equal(ridl.as_points(cloud), points)
    assert ridl.as_xyz(cloud)[1, 2].tolist() == [0, 6, 0]

    plain = through("test/cloud", ridl.from_points([[1, 2, 3], [4, 5, 6]]))
    assert ridl.as_xyz(plain).tolist() == [[1, 2, 3], [4, 5, 6]]
    assert np.shares_memory(ridl.as_xyz(plain), plain.data)
    assert ridl.as_xyz(through("test/cloud")).shape == (0, 3)
    with pytest.raises(ValueError, match="has 24 bytes"):
        ridl.as_points(through("test/cloud", plain, width=3))
    with pytest.raises(ValueError, match="past the point_step"):
        ridl.as_points(through("test/cloud", plain, point_step=8))
