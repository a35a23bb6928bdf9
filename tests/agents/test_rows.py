import dataclasses
import datetime
import os
import tempfile
import unittest
from decimal import Decimal

import pydantic
import wellworn

TABLE = """<table><tr><th>Code<th>Unit price<th>Due<th>Stock
<tr><td>007<td>$1,200.10<td>2026-01-31<td>3<tr><td>8<td>$2<td>{due}<td>{stock}</table>"""


@dataclasses.dataclass
class Plain:
    code: str
    unit_price: Decimal
    due: datetime.date
    stock: int | None


class Checked(pydantic.BaseModel):
    code: str
    unit_price: Decimal
    due: datetime.date
    stock: int | None


class Rows(unittest.TestCase):
    def test_extract_takes_a_model_and_a_misfit_names_its_row_and_column(self):
        home = tempfile.TemporaryDirectory()
        self.addCleanup(home.cleanup)
        session = wellworn.Session(home=home.name)
        self.addCleanup(session.close)

        def extract(model, due="2026-02-01", stock=""):
            session.route("/parts", mock={"body": TABLE.format(due=due, stock=stock)})
            session.navigate(os.environ["SITE"] + "/parts")
            return session.extract("table", model=model).rows

        for model in (Plain, Checked):
            first, second = extract(model)
            due = datetime.date(2026, 1, 31)
            self.assertEqual(
                first, model(code="007", unit_price=Decimal("1200.1"), due=due, stock=3)
            )
            self.assertIsNone(second.stock)
            for column in ("due", "stock"):
                with self.assertRaisesRegex(wellworn.BadInputError, f'row 2, column "{column}"'):
                    extract(model, **{column: "soon"})
