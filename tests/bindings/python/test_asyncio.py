import asyncio
import unittest

import wellworn
from support import HOUR, SITE, folder, order, received


class Asyncio(unittest.IsolatedAsyncioTestCase):
    def session(self, **settings):
        return wellworn.AsyncSession(home=folder(self), **settings)

    async def test_cancelling_stops_the_running_call_and_drops_the_queued_one(self):
        async with self.session() as session:
            await session.navigate(SITE)
            running = asyncio.create_task(session.wait_for_human(timeout_ms=HOUR))
            queued = asyncio.create_task(session.batch(order("queued")))
            await session.human_wait(timeout_ms=HOUR)
            for task in (queued, running):
                task.cancel()
                await asyncio.wait([task])
                self.assertTrue(task.cancelled())
            self.assertEqual((await session.scout()).title, "部品店")
            self.assertEqual((await session.list_runs()).runs, [])

    async def test_a_timeout_ends_a_call_whose_secret_never_comes(self):
        async with self.session(secret_source=lambda _: asyncio.Future()) as session:
            with self.assertRaises(asyncio.TimeoutError):
                await asyncio.wait_for(session.type("e1", "${SECRET:pass}"), 0.05)
            self.assertEqual((await session.list_tabs()).tabs, [])

    async def test_callbacks_may_be_coroutines(self):
        heard = []

        async def look_up(name):
            await asyncio.sleep(0)
            return f"async-{name}"

        async def hear(step):
            await asyncio.sleep(0)
            heard.append((step.i, step.tool, step.ok))

        async with self.session(secret_source=look_up, on_step=hear) as session:
            await session.batch(order("${SECRET:part}"))
        self.assertEqual(heard, [(0, "navigate", True), (1, "type", True), (2, "click", True)])
        self.assertIn("async-part", received("/orders"))
