// Write mcp-assay rules in C.
//
// The host has already read every string of a subject, undone its disguises, cut it into sentences and matched the
// pack's patterns. A rule decides what that means. Define `assay_pack_definition`, and assay.c does the rest.
//
// Each target gets a fresh instance, so static variables start anew. A subject, and any text in it, lasts only until
// the rule returns. pack.h has the `wit_` types, and the `host_` functions that need no wrapping.

#ifndef ASSAY_H
#define ASSAY_H

#include "pack.h"

// Declaring a pack

// Lists of strings end in NULL, which this adds.
#define ASSAY_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
// All that a server lists about itself, for a rule's `subjects`.
#define ASSAY_DEFINITIONS ASSAY_LIST("server", "tool", "prompt", "resource")
#define ASSAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))
// JSON as a string, with no need to escape its quotes.
#define ASSAY_JSON(...) #__VA_ARGS__

// Rules name a pattern by its position in the pack's `patterns`.
typedef struct {
  const char *form;
  const char *const *sources;
} assay_pattern;

// Whole words and phrases, whatever their case, accents and look-alikes. A word that ends in `*` is a stem.
#define ASSAY_WORDS(...) {"words", ASSAY_LIST(__VA_ARGS__)}
// Like ASSAY_WORDS, with the phrases taken from the pack's settings at a JSON Pointer.
#define ASSAY_SETTING(pointer) {"setting", ASSAY_LIST(pointer)}
// A regular expression, in the syntax of Rust's `regex` crate, over folded text, which has no capitals.
#define ASSAY_REGEX(source) {"regex", ASSAY_LIST(source)}
// Like ASSAY_REGEX, over the text as written.
#define ASSAY_EXACT_REGEX(source) {"exact_regex", ASSAY_LIST(source)}

// UTF-8 with no NUL at its end.
typedef pack_string_t assay_string;

// One thing that a rule looks at, such as a tool.
typedef struct {
  // Unique within the target.
  uint32_t id;
  assay_string kind, name, server_name;
  // Fields are every string and key, each followed by whatever was decoded from it.
  uint32_t field_count, param_count;
  const wit_batch_t *batch;
  const wit_subject_t *row;
} assay_subject;

// `{0}`, `{1}` and so on in a message stand for a finding's arguments.
typedef struct {
  const char *language, *title, *message, *fix;
} assay_wording;

// The keys of a manifest's rule. `en` must be one of the languages.
typedef struct {
  const char *id, *kind, *severity, *about;
  const char *const *subjects, *const *aliases, *const *supersedes, *const *tags;
  assay_wording text[8];
  void (*check)(const assay_subject *subject);
  // Only for a rule that compares subjects. Without it, the host may show each subject to another instance.
  void (*finish)(void);
} assay_rule;

typedef struct {
  const char *name, *version, *description;
  // A JSON Schema, or NULL.
  const char *settings;
  const assay_pattern *patterns;
  size_t pattern_count;
  const assay_rule *rules;
  size_t rule_count;
  // Finds secrets, or NULL. It sees every subject, whichever rules are on.
  void (*mask)(const assay_subject *subject);
} assay_pack;

extern const assay_pack assay_pack_definition;

// Reading a subject

// A field, a sentence, a hit, or any other stretch of one field. `subject` is NULL when there is no such text.
typedef struct {
  const assay_subject *subject;
  uint32_t field;
  // As it was written or decoded: not folded.
  assay_string string;
} assay_text;

// A property of a tool's input or output schema, at any depth, or an argument of a prompt.
typedef struct {
  assay_text name, description;
  // The parameter that it is nested in, or UINT32_MAX.
  uint32_t parent;
  // As in `traits & WIT_TRAITS_REQUIRED`.
  wit_traits_t traits;
  // For assay_get.
  wit_source_t schema;
} assay_param;

typedef struct {
  const assay_subject *subject;
  uint32_t pattern, hit, field, end;
} assay_hits;

bool assay_equals(assay_string string, const char *other);

assay_text assay_field(const assay_subject *subject, uint32_t number);
// The first field with a role such as "name", "description" or "param-description".
assay_text assay_field_of(const assay_subject *subject, const char *role);
assay_param assay_parameter(const assay_subject *subject, uint32_t number);
assay_string assay_role(assay_text text);
// What the text was decoded from, such as "base64". It is empty for text as written.
assay_string assay_disguise(assay_text text);
// The sentence that the text starts in.
assay_text assay_sentence(assay_text text);
// A part of the text, by bytes. It must start and end on whole characters.
assay_text assay_slice(assay_text text, size_t start, size_t end);

// The hits of a pattern in any field, or those that start in some text. Take them with assay_next.
assay_hits assay_all(const assay_subject *subject, uint32_t pattern);
assay_hits assay_all_in(assay_text text, uint32_t pattern);
bool assay_next(assay_hits *hits, assay_text *hit);
bool assay_has(assay_text text, uint32_t pattern);
// Whether a pattern is in text that is not one of a subject's fields, such as a fact.
bool assay_search(assay_string string, uint32_t pattern);

// JSON, a value at a time. Facts are what the host observed, which a server cannot forge.
#define ASSAY_BODY(subject) ((wit_source_t){WIT_SOURCE_BODY, {.body = (subject)->id}})
#define ASSAY_FACTS(subject) ((wit_source_t){WIT_SOURCE_FACTS, {.facts = (subject)->id}})
#define ASSAY_SETTINGS ((wit_source_t){.tag = WIT_SOURCE_SETTINGS})
// Whether there is a value at the JSON Pointer. If so, free it with wit_value_free.
bool assay_get(wit_source_t source, const char *pointer, wit_value_t *value);
// An object's members or an array's items. Free them with host_list_value_free.
host_list_value_t assay_children(wit_source_t source, const char *pointer);

// Reporting

// What a finding points at. It can be kept until `finish`, if its `pointer` can.
typedef struct {
  uint32_t subject;
  wit_place_t within;
} assay_place;

assay_place assay_at(assay_text text);
// The empty pointer is the subject itself.
assay_place assay_at_pointer(const assay_subject *subject, const char *pointer);
assay_place assay_at_fact(const assay_subject *subject, const char *pointer);

// Reports a finding, with high confidence and the rule's severity. The next three adjust the latest one.
void assay_flag(assay_place place);
// The next of `{0}`, `{1}` and so on in the rule's message. It is copied.
void assay_arg(assay_string string);
void assay_confidence(wit_confidence_t confidence);
// At most the rule's own.
void assay_severity(wit_severity_t severity);

// Keeps a secret out of the output. Only a pack that has `mask` is heard.
void assay_mask(assay_text secret);

#endif
