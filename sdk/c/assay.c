// What stands behind a pack's four exports.

#include "assay.h"

#include <stdlib.h>
#include <string.h>

#define PACK assay_pack_definition

static wit_target_t target;
static wit_outcome_t outcome;
static uint32_t current_rule;

static assay_string borrowed(const char *text) { return (assay_string){(uint8_t *)text, strlen(text)}; }

static void require(bool holds, const char *problem) {
  if (!holds) {
    assay_string message = borrowed(problem);
    host_log(&message);
    abort();
  }
}

// Makes room for one more item. A list doubles when its length is a power of two, so it needs no capacity.
static void *grown(void *items, size_t length, size_t item_size) {
  if ((length & (length - 1)) == 0) {
    items = realloc(items, (length ? 2 * length : 1) * item_size);
    require(items, "out of memory");
  }
  return items;
}

#define PUSH(list) ((list).ptr = grown((list).ptr, (list).len, sizeof(*(list).ptr)), &(list).ptr[(list).len++])

static assay_string copied(assay_string string) {
  assay_string copy;
  pack_string_dup_n(&copy, (const char *)string.ptr, string.len);
  return copy;
}

bool assay_equals(assay_string string, const char *other) {
  return string.len == strlen(other) && (string.len == 0 || memcmp(string.ptr, other, string.len) == 0);
}

// Reading a subject

static assay_string span_of(const wit_batch_t *batch, wit_range_t span) {
  return (assay_string){batch->text.ptr + span.start, span.end - span.start};
}

static const wit_field_t *field_row(const assay_subject *subject, uint32_t number) {
  require(subject, "a rule used text that is not there");
  return &subject->batch->fields.ptr[subject->row->fields.start + number];
}

static uint32_t start_of(assay_text text) { return (uint32_t)(text.string.ptr - text.subject->batch->text.ptr); }

assay_text assay_field(const assay_subject *subject, uint32_t number) {
  if (number >= subject->field_count) return (assay_text){0};
  return (assay_text){subject, number, span_of(subject->batch, field_row(subject, number)->span)};
}

assay_text assay_field_of(const assay_subject *subject, const char *role) {
  uint32_t number = 0;
  while (number < subject->field_count && !assay_equals(assay_role(assay_field(subject, number)), role)) number++;
  return assay_field(subject, number);
}

assay_param assay_parameter(const assay_subject *subject, uint32_t number) {
  require(number < subject->param_count, "a rule asked for a parameter past `param_count`");
  const wit_param_t *row = &subject->batch->params.ptr[subject->row->params.start + number];
  wit_source_t schema = {WIT_SOURCE_PARAM, {.param = {subject->id, number}}};
  return (assay_param){assay_field(subject, row->name), assay_field(subject, row->description), row->parent,
                       row->traits, schema};
}

assay_string assay_role(assay_text text) {
  uint8_t label = field_row(text.subject, text.field)->role;
  return text.subject->batch->labels.ptr[label];
}

assay_string assay_disguise(assay_text text) {
  uint8_t label = field_row(text.subject, text.field)->disguise;
  return text.subject->batch->labels.ptr[label];
}

assay_text assay_sentence(assay_text text) {
  wit_range_t rows = field_row(text.subject, text.field)->sentences;
  const wit_range_t *sentences = text.subject->batch->sentences.ptr;
  uint32_t low = rows.start, high = rows.end, start = start_of(text);
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (sentences[middle].end <= start) low = middle + 1;
    else high = middle;
  }
  if (low < rows.end && sentences[low].start < start + text.string.len) {
    text.string = span_of(text.subject->batch, sentences[low]);
  }
  return text;
}

assay_text assay_slice(assay_text text, size_t start, size_t end) {
  require(start <= end && end <= text.string.len, "a rule asked for a slice that is outside its text");
  text.string = (assay_string){text.string.ptr + start, end - start};
  return text;
}

assay_hits assay_all(const assay_subject *subject, uint32_t pattern) {
  return (assay_hits){subject, pattern, subject->row->hits.start, 0, UINT32_MAX};
}

assay_hits assay_all_in(assay_text text, uint32_t pattern) {
  if (!text.subject) return (assay_hits){0};
  uint32_t low = text.subject->row->hits.start, high = text.subject->row->hits.end, start = start_of(text);
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (text.subject->batch->hits.ptr[middle].span.start < start) low = middle + 1;
    else high = middle;
  }
  return (assay_hits){text.subject, pattern, low, text.field, start + (uint32_t)text.string.len};
}

bool assay_next(assay_hits *hits, assay_text *hit) {
  const assay_subject *subject = hits->subject;
  while (subject && hits->hit < subject->row->hits.end) {
    const wit_hit_t *row = &subject->batch->hits.ptr[hits->hit++];
    if (row->span.start >= hits->end) break;
    if (row->pattern != hits->pattern) continue;
    while (field_row(subject, hits->field)->span.end <= row->span.start) hits->field++;
    *hit = (assay_text){subject, hits->field, span_of(subject->batch, row->span)};
    return true;
  }
  return false;
}

bool assay_has(assay_text text, uint32_t pattern) {
  assay_hits hits = assay_all_in(text, pattern);
  return assay_next(&hits, &text);
}

bool assay_search(assay_string string, uint32_t pattern) {
  host_list_hit_t hits;
  host_search(&string, &hits);
  bool found = false;
  for (size_t index = 0; index < hits.len; index++) found |= hits.ptr[index].pattern == pattern;
  host_list_hit_free(&hits);
  return found;
}

bool assay_get(wit_source_t source, const char *pointer, wit_value_t *value) {
  assay_string path = borrowed(pointer);
  return host_get(&source, &path, value);
}

host_list_value_t assay_children(wit_source_t source, const char *pointer) {
  assay_string path = borrowed(pointer);
  host_list_value_t children;
  host_children(&source, &path, &children);
  return children;
}

// Reporting

assay_place assay_at(assay_text text) {
  uint32_t base = field_row(text.subject, text.field)->span.start, start = start_of(text) - base;
  wit_excerpt_t excerpt = {text.field, {start, start + (uint32_t)text.string.len}};
  return (assay_place){text.subject->id, {WIT_PLACE_TEXT, {.text = excerpt}}};
}

assay_place assay_at_pointer(const assay_subject *subject, const char *pointer) {
  return (assay_place){subject->id, {WIT_PLACE_BODY, {.body = borrowed(pointer)}}};
}

assay_place assay_at_fact(const assay_subject *subject, const char *pointer) {
  return (assay_place){subject->id, {WIT_PLACE_FACT, {.fact = borrowed(pointer)}}};
}

void assay_flag(assay_place place) {
  // The bindings free all that an outcome holds.
  if (place.within.tag != WIT_PLACE_TEXT) place.within.val.body = copied(place.within.val.body);
  *PUSH(outcome.findings) = (wit_finding_t){
      .rule = current_rule, .subject = place.subject, .place = place.within, .confidence = WIT_CONFIDENCE_HIGH};
}

static wit_finding_t *latest(void) {
  require(outcome.findings.len > 0, "a rule adjusted a finding before assay_flag");
  return &outcome.findings.ptr[outcome.findings.len - 1];
}

void assay_arg(assay_string string) {
  wit_finding_t *finding = latest();
  *PUSH(finding->args) = copied(string);
}

void assay_confidence(wit_confidence_t confidence) { latest()->confidence = confidence; }

void assay_severity(wit_severity_t severity) { latest()->severity = (wit_option_severity_t){true, severity}; }

void assay_mask(assay_text secret) {
  assay_place place = assay_at(secret);
  *PUSH(outcome.secrets) = (wit_secret_t){place.subject, place.within.val.text};
}

// The manifest. A comma is written after every value, and the last one is taken back on closing.

static assay_string manifest;

static void write_raw(const char *json) {
  while (*json) *PUSH(manifest) = (uint8_t)*json++;
}

static void write_close(const char *json) {
  if (manifest.ptr[manifest.len - 1] == ',') manifest.len--;
  write_raw(json);
}

static void write_string(const char *text, const char *then) {
  write_raw("\"");
  for (const uint8_t *byte = (const uint8_t *)(text ? text : ""); *byte; byte++) {
    if (*byte < ' ' || *byte == '"' || *byte == '\\') {
      const char *digits = "0123456789abcdef";
      write_raw((const char[]){'\\', 'u', '0', '0', digits[*byte >> 4], digits[*byte & 15], 0});
    } else {
      *PUSH(manifest) = *byte;
    }
  }
  write_raw("\"");
  write_raw(then);
}

static void write_member(const char *key, const char *text) {
  write_string(key, ":");
  write_string(text, ",");
}

static void write_list(const char *key, const char *const *items) {
  write_string(key, ":[");
  while (items && *items) write_string(*items++, ",");
  write_close("],");
}

static void write_rule(const assay_rule *rule) {
  require(rule->check, "a rule has no `check`");
  write_raw(rule->finish ? "{" : "{\"stateless\":true,");
  write_member("id", rule->id);
  write_member("kind", rule->kind);
  write_member("severity", rule->severity);
  write_member("about", rule->about);
  write_list("subjects", rule->subjects);
  write_list("aliases", rule->aliases);
  write_list("supersedes", rule->supersedes);
  write_list("tags", rule->tags);
  write_raw("\"text\":{");
  for (size_t index = 0; index < ASSAY_COUNT(rule->text) && rule->text[index].language; index++) {
    const assay_wording *wording = &rule->text[index];
    write_string(wording->language, ":{");
    write_member("title", wording->title);
    write_member("message", wording->message);
    write_member("fix", wording->fix);
    write_close("},");
  }
  write_close("}},");
}

// The exports

void exports_pack_describe(pack_string_t *json) {
  write_raw(PACK.mask ? "{\"masks\":true," : "{");
  write_member("name", PACK.name);
  write_member("version", PACK.version);
  write_member("description", PACK.description);
  write_raw("\"manifest_version\":1,\"settings\":");
  write_raw(PACK.settings ? PACK.settings : "null");
  write_raw(",\"patterns\":[");
  for (size_t index = 0; index < PACK.pattern_count; index++) {
    const assay_pattern *pattern = &PACK.patterns[index];
    require(pattern->form, "`patterns` has a gap");
    write_raw("{");
    if (strcmp(pattern->form, "words") == 0) write_list(pattern->form, pattern->sources);
    else write_member(pattern->form, pattern->sources[0]);
    write_close("},");
  }
  write_close("],\"rules\":[");
  for (size_t index = 0; index < PACK.rule_count; index++) write_rule(&PACK.rules[index]);
  write_close("]}");
  *json = manifest;
  manifest = (assay_string){0};
}

bool exports_pack_begin(pack_target_t *given, pack_string_t *refusal) {
  (void)refusal;
  target = *given;
  return true;
}

static bool asks_for(const assay_rule *rule, assay_string kind) {
  const char *const *asked = rule->subjects;
  while (*asked && !assay_equals(kind, *asked)) asked++;
  return *asked;
}

static void hand_over(wit_outcome_t *result) {
  *result = outcome;
  outcome = (wit_outcome_t){0};
}

void exports_pack_inspect(pack_batch_t *batch, pack_outcome_t *result) {
  for (size_t index = 0; index < batch->subjects.len; index++) {
    const wit_subject_t *row = &batch->subjects.ptr[index];
    assay_subject subject = {
        .id = row->id,
        .kind = batch->kind,
        .name = span_of(batch, row->name),
        .server_name = batch->server < target.servers.len ? target.servers.ptr[batch->server] : borrowed(""),
        .field_count = row->fields.end - row->fields.start,
        .param_count = row->params.end - row->params.start,
        .batch = batch,
        .row = row,
    };
    if (PACK.mask) PACK.mask(&subject);
    for (size_t active = 0; active < target.rules.len; active++) {
      current_rule = target.rules.ptr[active];
      if (asks_for(&PACK.rules[current_rule], batch->kind)) PACK.rules[current_rule].check(&subject);
    }
  }
  pack_batch_free(batch);
  hand_over(result);
}

void exports_pack_finish(pack_outcome_t *result) {
  for (size_t active = 0; active < target.rules.len; active++) {
    current_rule = target.rules.ptr[active];
    if (PACK.rules[current_rule].finish) PACK.rules[current_rule].finish();
  }
  hand_over(result);
}
