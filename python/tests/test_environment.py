"""vakra.Environment, on real servers."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import Serve, command, free_address

import vakra

BERTHS = "2/ferry_line/ferry-002"


def solve(rollout: vakra.Rollout, answer: str = "2") -> vakra.Result:
    assert rollout.call("get_port_berths", {"port": "South Skerra"}).ok
    return rollout.answer(answer)


def test_each_rollout_gets_its_own_reward(serve: Serve) -> None:
    with vakra.Environment(serve("--max-steps", "1", "--top-k-tools", "3").address) as env:
        task = next(task for task in env.tasks() if task.name == BERTHS)
        right, wrong, lazy, cut, endless = (env.open(task) for _ in range(5))
        assert right.messages[-1] == {"role": "user", "content": task.query}
        assert len(right.openai_tools) == 3
        assert solve(right) == vakra.Result("answered", 1, 1, 1, None, 1, True)
        assert right.answer("3").reward == 1
        result = solve(wrong, "7")
        assert (result.reward, result.steps_reached, bool(result.failure)) == (0, 1, True)
        assert lazy.answer("2").reward == 0
        assert cut.fail("it never ended").reward == 0
        assert not endless.call("no_such_tool").ok
        with pytest.raises(vakra.EpisodeOver):
            endless.call("no_such_tool")
        result = endless.answer("2")
        assert (result.status, result.reward) == ("step_limit", 0)

        with ThreadPoolExecutor(8) as pool:
            assert {r.reward for r in pool.map(solve, [env.open(task) for _ in range(300)])} == {1}
        with pytest.raises(vakra.SetupError, match="ferry-999"):
            env.open("ferry-999")
    with pytest.raises(vakra.SetupError, match="closed"):
        env.open(task)


def test_a_lost_server_gives_no_reward_and_the_others_go_on(serve: Serve) -> None:
    lost, kept = serve(), serve()
    with vakra.Environment(f"{lost.address},{kept.address}", patience=0) as env:
        calling, safe, answering = (env.open(BERTHS) for _ in range(3))
        lost.kill()
        with pytest.raises(vakra.EpisodeOver):
            solve(calling)
        assert calling.answer("2") == answering.fail("x") == vakra.Result("hole", reward=None)
        assert [solve(r).reward for r in (safe, env.open(BERTHS), env.open(BERTHS))] == [1, 1, 1]
        assert env.tasks() == env.tasks()
        kept.kill()
        with pytest.raises(vakra.Hole, match="no vakra env"):
            env.open(BERTHS)


def test_a_timeout_gives_no_reward(serve: Serve) -> None:
    with vakra.Environment(serve("--timeout", "1ms").address) as env:
        rollout = env.open(BERTHS)
        rollout._hold.wait()
        result = rollout.answer("2")
        assert (result.status, result.reward) == ("timeout", None)


def test_a_rollout_that_is_given_up_makes_room(serve: Serve) -> None:
    address = serve("--max-episodes", "1").address
    with vakra.Environment(address) as env, vakra.Environment(address, patience=0) as hasty:
        with env.open(BERTHS) as first, pytest.raises(vakra.Hole, match="--max-episodes"):
            hasty.open(BERTHS)
        assert first.answer("2").reward is None
        assert solve(env.open(BERTHS)).reward == 1


def test_tls_and_tokens(serve: Serve, tmp_path: Path) -> None:
    command("credentials", "init", tmp_path, "--host", "127.0.0.1")
    token = command("credentials", "token", tmp_path / "tokens.yaml", "--agent", "trainer")
    address = serve(
        *("--listen", free_address(), "--tokens", tmp_path / "tokens.yaml"),
        *("--tls-cert", tmp_path / "gateway.crt", "--tls-key", tmp_path / "gateway.key"),
    ).address
    with pytest.raises(vakra.SetupError, match="VAKRA_TLS_CA"):
        vakra.Environment(address, token=token)
    with vakra.Environment(address, ca=tmp_path / "ca.crt", token=token) as env:
        assert env.tasks() and solve(env.open(BERTHS)).reward == 1
    with vakra.Environment(address, ca=tmp_path / "ca.crt", token="wrong") as env:
        for ask in (env.tasks, lambda: env.open(BERTHS)):
            with pytest.raises(vakra.SetupError, match="token"):
                ask()
