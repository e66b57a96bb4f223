"""Print what Inspect AI's own readers find in a folder of logs."""

import sys
from pathlib import Path

from inspect_ai.analysis import evals_df, samples_df
from inspect_ai.log import (
    list_eval_logs,
    read_eval_log,
    read_eval_log_sample,
    read_eval_log_sample_summaries,
)
from inspect_ai.model import ChatMessage


def describe(message: ChatMessage) -> str:
    if message.role == "assistant" and message.tool_calls:
        return " ".join(f"{call.function} {call.arguments}" for call in message.tool_calls)
    return f"failed {message.text}" if message.role == "tool" and message.error else message.text


folder = sys.argv[1]
for info in list_eval_logs(folder):
    log = read_eval_log(info)
    assert log.results and log.samples
    metrics = {name: metric.value for name, metric in log.results.scores[0].metrics.items()}
    print(Path(info.name).name, log.status, log.eval.model, log.tags, metrics)
    for summary, sample in zip(read_eval_log_sample_summaries(info), log.samples, strict=True):
        assert read_eval_log_sample(info, summary.id, summary.epoch).target == sample.target
        score = sample.scores["score"].value if sample.scores else None
        tokens = [(u.input_tokens, u.input_tokens_cache_read, u.total_tokens) for u in sample.model_usage.values()]
        print(f"  {sample.id} {sample.epoch} score={score} target={sample.target} error={summary.error} {tokens=}")
        for message in sample.messages:
            print(f"    {message.role}: {describe(message)}")
print(len(evals_df(folder, quiet=True)), "logs and", len(samples_df(folder, quiet=True)), "samples as dataframes")
