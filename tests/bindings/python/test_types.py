import json
import pickle
import typing

import wellworn
from support import SITE, Case, received
from wellworn import steps, types


class Types(Case):
    def test_a_result_is_a_dict_with_typed_attributes(self):
        session = self.session()
        check = types.UrlAssertion(path_equals="/")
        report = session.batch([types.Step(tool="navigate", params={"url": SITE}, expect=[check])])
        self.assertEqual(check, {"assert": "url", "pathEquals": "/"})
        self.assertEqual((report.run_id, report.failure), (report["runId"], None))
        self.assertIsInstance(report.assertions[0], types.Verdict)
        self.assertTrue(report.assertions[0].pass_)
        self.assertEqual(json.loads(json.dumps(report)), report)
        self.assertEqual(pickle.loads(pickle.dumps(report)).steps[0].tool, "navigate")
        self.assertEqual(wellworn.model_text(report), report.text)
        self.assertIs(type(session.call("scout")), dict)

    def test_a_union_is_read_as_the_case_that_it_is(self):
        step = types.Step(tool="scout", pre=[{"assert": "count", "target": {"css": "p"}}])
        self.assertIsInstance(step.pre[0], types.CountAssertion)
        self.assertEqual(step.pre[0].target.css, "p")
        self.assertRaisesRegex(TypeError, "no field 'nmae'", types.Query, nmae="x")

    def test_every_annotation_resolves(self):
        classes = [it for it in vars(types).values() if type(it) is type and issubclass(it, dict)]
        self.assertGreater(len(classes), 50)
        for it in [*classes, wellworn.Session.click, wellworn.AsyncSession.__init__]:
            self.assertTrue(typing.get_type_hints(it))

    def test_every_code_has_an_exception_that_can_cross_processes(self):
        kinds = {kind.code: kind for kind in wellworn.WellwornError.__subclasses__()}
        self.assertEqual(set(kinds), set(typing.get_args(types.Code)))
        error = pickle.loads(pickle.dumps(kinds["AMBIGUOUS"]("two", ["e1", "e2"])))
        self.assertEqual((type(error), error.candidates), (wellworn.AmbiguousError, ["e1", "e2"]))

    def test_steps_are_made_by_functions_and_a_halt_can_raise(self):
        ordering = [
            steps.navigate(SITE),
            steps.type({"label": "Product"}, "${ITEM:part}"),
            steps.click({"role": "button"}),
        ]
        loop = steps.for_each(["each 1", "each 2"], ordering, item="part")
        with self.assertRaises(wellworn.NotFoundError) as raised:
            missing = steps.click({"text": "Refund"}, timeout_ms=300, label="refund")
            self.session(raise_on_halt=True).batch([loop, missing])
        self.assertRegex(str(raised.exception), "refund")
        self.assertEqual([it for it in received("/orders") if "each" in it], ["each 1", "each 2"])
