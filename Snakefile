configfile: "config/config.yaml"


include: "workflow/rules/all.smk"


rule all:
    default_target: True
    input:
        TARGETS,
    localrule: True
    message:
        "done: open {REPORTS}/index.html"
