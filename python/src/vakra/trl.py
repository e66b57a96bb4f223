"""TRL's GRPO on the tasks of `vakra env`. It needs the extra "trl".

TRL's own way in, `environment_factory`, takes an environment's tools from its class, once.
Here each task has its own tools, with schemas that no signature can state. So one of the
trainer's private methods is extended, and the extra holds TRL to the version that was tested.
"""

import logging
from collections.abc import Callable, Iterable
from typing import Any

import trl
from datasets import Dataset

from vakra import Environment, EpisodeOver, Result, Rollout, SetupError, Task

Reward = Callable[[Result, list[Any]], float | None]
"""A reward from a judged rollout's result, and the messages that followed its opening."""

_log = logging.getLogger("vakra")
_PRIVATE = ("_batch_environments", "_env_tools", "_sync_tool_dicts")
_OTHER_TRL = f'TRL {trl.__version__} works otherwise than the one tested; install "vakra[trl]"'


def dataset(tasks: Iterable[Task]) -> Any:
    """A row for each task. Its prompt is for logs: the model gets the episode's own opening."""
    rows = [{"task": t.name, "prompt": [{"role": "user", "content": t.query}]} for t in tasks]
    return Dataset.from_list(rows)


class _Seat:
    """What TRL takes for an environment: a place in the batch, with its rollout of the moment."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self.rollout: Rollout | None = None

    def reset(self, task: str, **_: object) -> None:
        if self.rollout:
            self.rollout.close()
        self.rollout = self._environment.open(task)

    def unused(self) -> None:
        """TRL has its tool loop only if it finds a tool here. No model is shown this one."""


class _Tools(dict[str, Callable[..., str]]):
    """Has every name, so that the server sees a wrong one too, and complains as in a run."""

    def __init__(self, rollout: Rollout) -> None:
        self._rollout = rollout

    def __contains__(self, name: object) -> bool:
        return True

    def __missing__(self, name: object) -> Callable[..., str]:
        def call(**arguments: Any) -> str:
            try:
                return self._rollout.call(str(name), arguments)
            except EpisodeOver:  # which would end the training
                return "The episode is over."

        return call


class GRPOTrainer(trl.GRPOTrainer):  # type: ignore[misc]
    """TRL's trainer, with the environment's prompts, tools and reward.

    It takes no `reward_funcs`: beside a second reward, TRL would count a missing one as 0.
    """

    def __init__(
        self, model: Any, environment: Environment, *, reward: Reward | None = None, **options: Any
    ) -> None:
        for taken in options.keys() & {
            "reward_funcs",
            "tools",
            "environment_factory",
            "rollout_func",
        }:
            raise SetupError(f"{taken} is the environment's; to shape its reward, give reward=")
        if options.get("train_dataset") is None:
            options["train_dataset"] = dataset(environment.tasks())
        self._shape = reward
        self._rollouts: list[Rollout] = []

        def vakra(**batch: Any) -> list[float | None]:  # which names it in TRL's logs
            return self._judge(**batch)

        super().__init__(model, vakra, environment_factory=lambda: _Seat(environment), **options)

    def _tokenize_prompts(self, prompts: list[Any]) -> Any:
        """TRL calls this between a batch's resets and its first reply, with its own copy."""
        if not all(hasattr(self, name) for name in _PRIVATE):
            raise SetupError(_OTHER_TRL)
        self._rollouts = [seat.rollout for seat in self.environments]
        prompts[:] = [rollout.messages for rollout in self._rollouts]
        self._batch_environments = list(range(len(prompts)))
        self._env_tools = {i: rollout.openai_tools for i, rollout in enumerate(self._rollouts)}
        self._sync_tool_dicts = [_Tools(rollout) for rollout in self._rollouts]
        return super()._tokenize_prompts(prompts)

    def _judge(
        self,
        completions: list[list[Any]],
        completion_ids: list[list[int]],
        log_metric: Callable[[str, float], None],
        **_: object,
    ) -> list[float | None]:
        rollouts, self._rollouts = self._rollouts, []
        if len(rollouts) != len(completions):
            raise SetupError(_OTHER_TRL)
        rewards = []
        for rollout, messages, ids in zip(rollouts, completions, completion_ids, strict=True):
            last = messages[-1]
            whole = last["role"] == "assistant" and ids[-1] in self.eos_token_ids
            if answered := whole and not last.get("tool_calls"):
                result = rollout.answer(last.get("content") or "")
            else:
                result = rollout.fail("the completion reached its limit before an answer")
            reward = result.reward
            log_metric("vakra/no_reward", float(reward is None))
            if reward is None:
                _log.warning("%s gets no reward: it ended as %s", rollout.task, result.status)
            else:
                log_metric("vakra/strict", reward)
                log_metric("vakra/steps_reached", result.steps_reached or 0)
                log_metric("vakra/no_answer", float(not answered))
                reward = self._shape(result, messages) if self._shape else reward
            rewards.append(reward)
        return rewards
