from assay import DEFINITIONS, Report, Rule, Subject, define_pack, setting

HOSTS = setting("/hosts")


def internal_host(subject: Subject, report: Report) -> None:
    for host in subject.all(HOSTS):
        report.flag(host, host.text)


INTERNAL_HOST = Rule(
    id="internal-host",
    kind="weakness",
    severity="high",
    subjects=DEFINITIONS,
    tags=["CWE-200"],
    text={
        "en": {
            "title": "Names an internal host",
            "message": "it names a host in {0}, which is internal",
            "fix": "Take the host out of the definition, and give it to the server as configuration.",
        },
    },
    about="Definitions are sent to the model's provider, so they must not map the company's network.",
    check=internal_host,
)

WitWorld = define_pack(
    name="acme/rules",
    version="0.1.0",
    description="Our own rules for MCP servers",
    settings={
        "type": "object",
        "properties": {
            "hosts": {
                "description": "The company's internal domains.",
                "type": "array",
                "items": {"type": "string", "minLength": 1},
                "default": ["corp.example"],
            },
        },
        "additionalProperties": False,
    },
    rules=[INTERNAL_HOST],
)
