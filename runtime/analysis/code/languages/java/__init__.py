"""Java."""

from docsfab.runtime.analysis.code.language import Examples, Language

LANGUAGE = Language(
    "Java",
    __name__,
    {"java": "java"},
    examples=Examples(("java",), "java", r"\bimport [\w. ]+;|\bpublic class ", "class|interface"),
    manifests=("pom.xml", "build.gradle", "build.gradle.kts"),
    tooling=r"gradlew(?:\.bat)?|mvnw(?:\.cmd)?|gradle-wrapper\.properties",
    internal=r"/(?:internal|impl)/",
    switches=r"\bboolean \w+;",
    dynamic_members=r"@(?:Data|Getter|Setter|Value|Builder)\b|\benum \w",
    plain_bases=("Object", "Serializable", "Cloneable"),
    has_zero_values=True,
    defining_words=("class", "interface", "enum", "record"),
)
