"""Names for annotations, such as `sensor_msgs_Image`.

Their fields are in the stub that `ridlc --pyi` writes. At run time each is `ridl.Message`.
"""

from typing import Any, TypeAlias

import ridl

Connect: TypeAlias = Any
Provide: TypeAlias = Any


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return ridl.Message
