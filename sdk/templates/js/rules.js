import { DEFINITIONS, definePack, setting } from "./sdk/js/assay.js";

const HOSTS = setting("/hosts");

const internalHost = {
  id: "internal-host",
  kind: "weakness",
  severity: "high",
  subjects: DEFINITIONS,
  tags: ["CWE-200"],
  text: {
    en: {
      title: "Names an internal host",
      message: "it names a host in {0}, which is internal",
      fix: "Take the host out of the definition, and give it to the server as configuration.",
    },
  },
  about: "Definitions are sent to the model's provider, so they must not map the company's network.",
  check(subject, report) {
    for (const host of subject.all(HOSTS)) {
      report.flag(host, { args: [host.text] });
    }
  },
};

export const { describe, begin, inspect, finish } = definePack({
  name: "acme/rules",
  version: "0.1.0",
  description: "Our own rules for MCP servers",
  settings: {
    type: "object",
    properties: {
      hosts: {
        description: "The company's internal domains.",
        type: "array",
        items: { type: "string", minLength: 1 },
        default: ["corp.example"],
      },
    },
    additionalProperties: false,
  },
  rules: [internalHost],
});
