"""Python's runner of the conformance fixture. It uses the typed methods."""

import json
import keyword
import re
import sys

import wellworn


def arguments(params):
    names = (re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", key) for key in params)
    return dict(
        zip((it + "_" * keyword.iskeyword(it) for it in names), params.values(), strict=True)
    )


def run(planned):
    outcomes, steps, run_id = [], [], ""
    with wellworn.Session(**arguments(planned["settings"]), on_step=steps.append) as session:
        for call in planned["calls"]:
            params = json.loads(json.dumps(call["params"]).replace("$runId", run_id))
            name = call.get("tool") or call["host"]
            try:
                if call.get("untyped"):
                    result = session.call(name, params)
                else:
                    result = getattr(session, name)(**arguments(params))
                run_id = getattr(result, "run_id", None) or run_id
                outcomes.append({"result": result})
            except wellworn.WellwornError as error:
                kind = error.code.title().replace("_", "").removesuffix("Error") + "Error"
                assert type(error) is getattr(wellworn, kind)
                outcomes.append(
                    {"code": error.code, "message": str(error), "candidates": error.candidates}
                )
    return {"calls": outcomes, "steps": steps}


print(json.dumps([run(planned) for planned in json.loads(sys.argv[1])]))
