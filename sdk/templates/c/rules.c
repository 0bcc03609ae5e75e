#include "assay.h"

enum { HOSTS };

static const assay_pattern patterns[] = {
    [HOSTS] = ASSAY_SETTING("/hosts"),
};

static void internal_host(const assay_subject *subject) {
  assay_text host;
  for (assay_hits hits = assay_all(subject, HOSTS); assay_next(&hits, &host);) {
    assay_flag(assay_at(host));
    assay_arg(host.string);
  }
}

static const assay_rule rules[] = {
    {
        .id = "internal-host",
        .kind = "weakness",
        .severity = "high",
        .subjects = ASSAY_DEFINITIONS,
        .tags = ASSAY_LIST("CWE-200"),
        .text = {{
            .language = "en",
            .title = "Names an internal host",
            .message = "it names a host in {0}, which is internal",
            .fix = "Take the host out of the definition, and give it to the server as configuration.",
        }},
        .about = "Definitions are sent to the model's provider, so they must not map the company's network.",
        .check = internal_host,
    },
};

const assay_pack assay_pack_definition = {
    .name = "acme/rules",
    .version = "0.1.0",
    .description = "Our own rules for MCP servers",
    .settings = ASSAY_JSON({
      "type": "object",
      "properties": {
        "hosts": {
          "description": "The company's internal domains.",
          "type": "array",
          "items": {"type": "string", "minLength": 1},
          "default": ["corp.example"]
        }
      },
      "additionalProperties": false
    }),
    .patterns = patterns,
    .pattern_count = ASSAY_COUNT(patterns),
    .rules = rules,
    .rule_count = ASSAY_COUNT(rules),
};
