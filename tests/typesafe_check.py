"""Checks a list of exchanges, read from standard input, with the types of TypeSafe's own SDK."""

import json
import sys

from typesafe_sdk._core.constants import SYSTEM_ONE_PATH
from typesafe_sdk._core.questions import normalize_questions
from typesafe_sdk._schemas.models import SystemOneRequest, SystemOneResponse

exchanges = json.load(sys.stdin)
for exchange in exchanges:
    assert exchange["path"] == SYSTEM_ONE_PATH, exchange["path"]
    SystemOneRequest.model_validate(exchange["request"], strict=True, extra="forbid")
    normalize_questions(exchange["request"]["questions"])
    SystemOneResponse.model_validate(exchange["response"], strict=True, extra="forbid")
print(len(exchanges))
