"""How episodes end, and who is blamed."""

import asyncio
import errno
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import openai
import pytest
from conftest import HOLES, STUCK, Start, free_address

import vakra


def fail(error: BaseException, cause: BaseException | None = None) -> str:
    raise error from cause


async def exit_in_a_task(_: vakra.Episode) -> None:
    async def leave() -> None:
        sys.exit(3)

    await asyncio.create_task(leave())


def test_what_an_agent_returns_or_raises_is_how_its_episode_ends(start: Start) -> None:
    class Group(Exception):
        exceptions = (vakra.Hole("down in a task group"),)

    cases: list[tuple[vakra.Agent, str, str]] = [
        (lambda e: "half a pair \ud83d", "answered", "half a pair \ufffd"),
        (lambda e: [["Zoë", 2.0]], "answered", '[["Zoë", 2.0]]'),
        (lambda e: asyncio.sleep(0, "awaited"), "answered", "awaited"),
        (lambda e: None, "agent_error", "returned None"),
        (lambda e: object(), "agent_error", "neither text nor JSON"),
        (lambda e: "x" * (16 << 20), "agent_error", "over 15 MiB"),
        (lambda e: e.call("t", "x" * (16 << 20)), "agent_error", "over 15 MiB"),
        (lambda e: fail(KeyError("k")), "agent_error", "KeyError: 'k'"),
        (exit_in_a_task, "agent_error", "SystemExit: 3"),
        (lambda e: asyncio.sleep(0, "the loop lives"), "answered", "the loop lives"),
        (lambda e: fail(vakra.Hole()), "infra_error", "no reason given"),
        (lambda e: fail(ValueError(), vakra.Hole("wrapped")), "infra_error", "wrapped"),
        (lambda e: fail(Group()), "infra_error", "down in a task group"),
    ]
    run, waiting, wanted = start(tasks=len(cases)), iter(cases), {}

    def agent(episode: vakra.Episode) -> object:
        act, *wanted[episode.task] = next(waiting)
        episode.log(f"playing {episode.task}")
        return act(episode)

    played = vakra.play(agent, run.address, "mine", concurrency=1)
    assert played == vakra.Played(True, {"answered": 4, "agent_error": 6, "hole": 3})
    for got in run.episodes(HOLES):
        status, text = wanted[got["task"]]
        assert got["status"] == status
        assert text in (got["error"] or got["answer"])
        if status != "infra_error":
            assert got["log"].startswith(f"playing {got['task']}\n")
            assert ("Traceback" in got["log"]) == (status == "agent_error")


def test_at_the_timeout_async_agents_are_cancelled_and_plain_ones_left(start: Start) -> None:
    run, cancelled, release = start("--timeout", "1s", tasks=3), [], threading.Event()
    stuck: list[vakra.Episode] = []

    async def wait() -> None:
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            cancelled.append(True)

    def block(episode: vakra.Episode) -> None:
        stuck.append(episode)
        episode.log("about to block")
        release.wait()

    acts = iter([block, lambda e: wait(), lambda e: "after both"])
    played = vakra.play(lambda e: next(acts)(e), run.address, "mine", concurrency=1)
    assert sum(played.endings.values()) == 3 and played.endings["timeout"] >= 2
    ended = [(e["status"], e.get("log")) for e in run.episodes()]
    assert ended[:2] == [("timeout", "about to block\n"), ("timeout", None)]
    assert cancelled and stuck[0].over
    with pytest.raises(vakra.EpisodeOver):
        stuck[0].tools[0]()
    release.set()


def test_the_step_limit_stops_an_agent_that_catches_everything(
    start: Start, caplog: pytest.LogCaptureFixture
) -> None:
    run, tries = start("--max-steps", "2"), []

    def agent(episode: vakra.Episode) -> None:
        while True:
            try:
                tries.append(episode.call("no_such_tool").ok)
            except Exception:
                tries.append(None)

    assert vakra.play(agent, run.address, "mine").endings == {"step_limit": 1}
    assert (tries, run.episodes()[0]["status"], caplog.text) == ([False, False], "step_limit", "")


def test_calls_made_together_run_in_order_on_the_callers_loop(start: Start) -> None:
    run = start("--max-steps", "200")

    async def main() -> vakra.Played:
        loop = asyncio.get_running_loop()

        async def agent(episode: vakra.Episode) -> bool:
            # More than the gateway lets an episode have open.
            await asyncio.gather(*(episode.acall(f"tool_{n}") for n in range(100)))
            episode.call("tool_100")  # it blocks the loop, and must not need it
            return asyncio.get_running_loop() is loop

        return await vakra.play_async(agent, run.address, "mine")

    assert asyncio.run(main()).finished
    [got] = run.episodes()
    assert got["answer"] == "true"
    assert [call["name"] for call in got["calls"]] == [f"tool_{n}" for n in range(101)]


def test_cancelling_a_play_gives_its_episode_back(start: Start) -> None:
    run = start()

    async def main() -> None:
        async def agent(_: vakra.Episode) -> None:
            playing.cancel()
            await asyncio.Event().wait()

        playing = asyncio.create_task(vakra.play_async(agent, run.address, "mine"))
        await asyncio.wait([playing])

    asyncio.run(main())
    vakra.play(lambda e: "the second", run.address, "mine")
    [got] = run.episodes()
    assert (got["answer"], len(got["faults"])) == ("the second", 1)


def ask(episode: vakra.Episode, **options: Any) -> str | None:
    options = {"base_url": episode.openai_url, "max_retries": 0} | options
    with openai.OpenAI(api_key=episode.api_key, **options) as client:
        reply = client.chat.completions.create(model=episode.model, messages=episode.messages)
    return reply.choices[0].message.content


def test_a_failure_to_reach_the_gateway_or_of_the_machine_is_not_the_agents(start: Start) -> None:
    run, nowhere = start(tasks=2), f"http://{free_address()}"
    first, second = "ferry-001", "ferry-002"
    acts = {
        first: [
            lambda e: ask(e, http_client=openai.DefaultHttpxClient(proxy=nowhere)),
            lambda e: fail(ValueError(), OSError(errno.EMFILE, "Too many open files")),
            ask,
        ],
        second: [lambda e: ask(e, base_url=nowhere)],  # its own provider
    }
    vakra.play(lambda e: acts[e.task].pop(0)(e), run.address, "mine", model="openai/m")
    got = {e["task"]: (e["status"], e["answer"], len(e["faults"])) for e in run.episodes()}
    assert got == {first: ("answered", "Ada", 2), second: ("agent_error", "", 0)}


def test_a_missing_or_unknown_model_stops_the_play_and_scores_nothing(start: Start) -> None:
    run = start()
    for model, why in {"": "--model PROVIDER/NAME", "openai/misspelt": "does not exist"}.items():
        with pytest.raises(vakra.SetupError, match=why):
            vakra.play(ask, run.address, "mine", model=model)
    vakra.play(ask, run.address, "mine", model="openai/m")
    assert [(e["status"], e["answer"]) for e in run.episodes()] == [("answered", "Ada")]


def test_so_does_a_model_that_refuses_the_temperature(start: Start) -> None:
    class Asker:
        def __init__(self, llm: Any) -> None:
            self.llm = llm

        def run(self, input: str) -> Any:
            return self.llm.ainvoke(input)

    with pytest.raises(vakra.SetupError, match="temperature"):
        vakra.play(Asker, start().address, "mine", model="openai/m")


def test_a_gateway_that_dies_is_waited_for_and_then_left(
    start: Start, caplog: pytest.LogCaptureFixture
) -> None:
    listen = ("--agent-listen", free_address())
    runs = [start(*listen)]
    died = threading.Event()

    def agent(episode: vakra.Episode) -> str | None:
        if died.is_set():
            return "after the restart"
        runs[-1].kill()
        died.set()
        return ask(episode)

    with ThreadPoolExecutor() as pool:
        playing = pool.submit(vakra.play, agent, listen[1], "mine", model="openai/m")
        assert died.wait(STUCK)
        runs.append(start(*listen))
        assert playing.result(STUCK) == vakra.Played(True, {"given_back": 1, "answered": 1})
    assert runs[-1].episodes()[0]["answer"] == "after the restart"

    # With a key there is nothing to wait for.
    for options, patience in [(listen, 0.1), ((), float("inf"))]:
        died.clear()
        runs.append(start(*options, out=f"out-{patience}"))
        played = vakra.play(agent, runs[-1].address, "mine", model="openai/m", patience=patience)
        assert played == vakra.Played(False, {"given_back": 1})
    assert not [record for record in caplog.records if record.exc_info]
