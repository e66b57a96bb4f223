package model

import (
	"strings"
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var thoughts = map[string]string{
	"<think>Ann or Bob?</think>\nBob":                   "Bob",
	"<reasoning>Ann or Bob?</reasoning>Bob":             "Bob",
	"<thought>Ann or Bob?</thought>Bob":                 "Bob",
	" <THINKING>Ann?</THINKING> <think>Or?</think> Bob": "Bob",
	"[THINK]Ann?[/THINK]Bob":                            "Bob",
	"◁think▷Ann?◁/think▷Bob":                            "Bob",
	"<seed:think>Ann?</seed:think>Bob":                  "Bob",
	"<|channel>thought\nAnn?<channel|>Bob":              "Bob",
	"Ann? The template opened the tag.</think>Bob":      "Bob",
	"Bob <reasoning>since Ann left</reasoning>":         "Bob",
	"<think>It was cut off, so perhaps Ann":             "",
	"Bob wrote <b>this</b>, and [that] ":                "Bob wrote <b>this</b>, and [that] ",
	"The tag is <think>":                                "The tag is <think>",
	"<|channel|>analysis<|message|>Ann?<|end|><|start|>assistant<|channel|>final<|message|>Bob": "Bob",
}

func TestWithoutThoughts(t *testing.T) {
	for text, want := range thoughts {
		if got := WithoutThoughts(text); got != want {
			t.Errorf("WithoutThoughts(%q) = %q; want %q", text, got, want)
		}
	}
}

func TestUnreadCall(t *testing.T) {
	for text, want := range map[string]bool{
		"<tool_call><function=f><parameter=id>3</parameter></function></tool_call>":  true,
		"<tool_call>f\n<arg_key>id</arg_key><arg_value>3</arg_value></tool_call>":    true,
		`<minimax:tool_call><invoke name="f"><parameter name="id">3</parameter>`:     true,
		`[TOOL_CALLS]f[ARGS]{"id": 3}`:                                               true,
		`<|tool_calls_section_begin|><|tool_call_begin|>functions.f:0`:               true,
		`<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>f<｜tool▁sep｜>{"id": 3}`:              true,
		`<|channel|>commentary to=functions.f <|constrain|>json<|message|>{"id": 3}`: true,
		`<|tool_call>call:f{id:3}<tool_call|>`:                                       true,
		`[f(id=3)]`:                                                                  true,
		`[Paris(France)]`:                                                            false,
		`<tool_call>{"name": "f", "arguments": {"id": 3}}</tool_call>`:               false,
		`<tool_call>[{"name": "f", "argu`:                                            false,
		`I would call f(id=3), but the answer is 4.`:                                 false,
	} {
		if got := UnreadCall(text, []*vakrav1.Tool{{Name: "f"}}); (got != "") != want {
			t.Errorf("UnreadCall(%q) = %q; want one: %t", text, got, want)
		}
	}
}

func FuzzMarkup(f *testing.F) {
	for text := range thoughts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := WithoutThoughts(text); len(got) > len(text) || !strings.ContainsAny(text, "<[◁") && got != text {
			t.Errorf("WithoutThoughts(%q) = %q", text, got)
		}
		if got := UnreadCall(text, nil); !strings.Contains(text, got) {
			t.Errorf("UnreadCall(%q) = %q", text, got)
		}
	})
}
