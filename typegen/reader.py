"""Reads what `Session::schema` gives into the model.

A type keeps the name that its `#[schemars(rename)]` gives it. One that has none, or whose name is
taken, is named after its place.
"""

from collections import Counter
from typing import TypeVar

from .model import (
    Api,
    Case,
    Choice,
    Field,
    ListOf,
    MapOf,
    Method,
    Nullable,
    Primitive,
    Record,
    Spelling,
    Type,
    Use,
)
from .schema import Json, Schema
from .text import pascal

# What each language's own code needs.
TAKEN_TYPES = """Any Array Bool Box Date Decoder Double Encoder Error Host Int JSON Literal Map
    Mapping Methods Object Option Promise Protocol Record Result Self Sequence Session Set String
    Tool Type Value Vec"""
TAKEN_METHODS = {"call", "call_host", "close", "host", "new", "on_step", "run", "schema", "tools"}
FORMATS = {"path": Primitive.PATH, "argument": Primitive.ARGUMENT}

T = TypeVar("T", Record, Choice)


def read(schema: Json) -> Api:
    names = Counter(it["name"] for it in [*schema["tools"], *schema["host"]])
    if clashes := [name for name, count in names.items() if count > 1 or name in TAKEN_METHODS]:
        raise SystemExit(f"a session already has a method called {clashes[0]}. Rename it.")
    reader = Reader(schema)
    settings = reader.type_of(Schema.of(schema["settings"]), "Config", Use.SETTING)
    reader.type_of(Schema.of(schema["progress"]), "Progress", Use.PROGRESS)
    common = schema["common"]["properties"]
    tools = [reader.method(tool, common) for tool in schema["tools"]]
    host = [reader.method(method, {}) for method in schema["host"]]
    codes = reader.named["Code"]
    assert isinstance(settings, Record) and isinstance(codes, Choice)
    return Api(tools, host, settings, codes, [reader.named[name] for name in sorted(reader.named)])


class Reader:
    def __init__(self, schema: Json) -> None:
        results = [Schema.of(it["result"]) for it in [*schema["tools"], *schema["host"]]]
        self.mentions = Counter(it.resolved()[0] for it in results)
        self.mentions.update(name for it in results for name in it.body.get("$defs", {}))
        self.named: dict[str, Record | Choice] = {}
        self.known: dict[tuple[str, str], Record | Choice] = {}

    def method(self, described: Json, common: Json) -> Method:
        name, body = pascal(described["name"]), described["params"]
        if Schema.of(body).options:
            raise SystemExit(f"the parameters of {described['name']} must be a struct.")
        properties = {**body.get("properties", {}), **common}
        params = self.declare(Record(f"{name}Params", Schema.of(body).doc), {Use.INPUT})
        self.fill(params, Schema({**body, "properties": properties}, body), name, Use.INPUT)

        schema = Schema.of(described["result"])
        title, definition = schema.resolved()
        if self.mentions[title] == 1 and definition.properties:
            schema = schema.child({**definition.body, "title": f"{name}Result"})
        result = self.type_of(schema, f"{name}Result", Use.OUTPUT)
        return Method(described["name"], params.doc, params, result)

    def declare(self, declared: T, uses: set[Use]) -> T:
        if declared.name in self.named:
            raise SystemExit(f"two types are called {declared.name}. Rename one in the core.")
        declared.uses = uses
        self.named[declared.name] = declared
        return declared

    def type_of(self, schema: Schema, place: str, use: Use) -> Type:
        schema, nullable = schema.without_null()
        name, definition = schema.resolved()
        if nullable or definition.without_null()[1]:
            present = schema if nullable else definition.without_null()[0]
            body = {key: value for key, value in present.body.items() if key != "title"}
            return Nullable(self.type_of(present.child(body), place, use))
        body = definition.body
        # A record would lose the members that it does not name.
        is_record = definition.properties and not body.get("additionalProperties")
        if is_record or definition.options or definition.words:
            return self.declared(definition, name, place, use)
        match body.get("type"):
            case "array":
                return ListOf(self.type_of(schema.child(body.get("items", {})), place, use))
            case "object":
                values = schema.child(body.get("additionalProperties", {}))
                return MapOf(self.type_of(values, place, use))
            case "string":
                return FORMATS.get(body.get("format", ""), Primitive.TEXT)
            case "integer":
                return Primitive.COUNT if body.get("minimum", -1) >= 0 else Primitive.INTEGER
            case "number":
                return Primitive.NUMBER
            case "boolean":
                return Primitive.BOOLEAN
            case "null":
                return Primitive.NOTHING
        return Primitive.JSON

    def declared(self, schema: Schema, name: str | None, place: str, use: Use) -> Record | Choice:
        key = (name or place, schema.shape())
        found = self.known.get(key)
        if found is None:
            if name == "OneOrMany":
                name += case_name(self.type_of(schema.options[0], place, use))
            is_free = name not in self.named and name not in TAKEN_TYPES.split()
            chosen = name if name and is_free else place
            if schema.options or schema.words:
                found = self.declare(Choice(chosen, schema.doc), set())
            else:
                found = self.declare(Record(chosen, schema.doc), set())
            self.known[key] = found
        if use not in found.uses:
            found.uses.add(use)
            if isinstance(found, Record):
                self.fill(found, schema, found.name.removesuffix("Result"), use)
            else:
                self.fill_choice(found, schema, use)
        return found

    def fill(self, record: Record, schema: Schema, owner: str, use: Use) -> None:
        """A field that is optional for one use of the record is optional for all."""
        optional = {field.key for field in record.fields if not field.required}
        fields = []
        for key, value in schema.properties.items():
            if record.tag and key == record.tag[0]:
                continue
            kind = self.type_of(value, owner + pascal(key), use)
            required = key in schema.body.get("required", []) and key not in optional
            blank = value.body.get("format") == "blank"
            field = Field(key, kind, required or blank, value.doc, blank)
            fields.append(field if field.required else Field(key, field.present, False, value.doc))
        record.fields = fields

    def fill_choice(self, choice: Choice, schema: Schema, use: Use) -> None:
        options = schema.options or [schema]
        tags = [{key for key, it in it.properties.items() if "const" in it.body} for it in options]
        choice.tag = min(set.intersection(*tags), default=None)
        choice.cases = [case for it in options for case in self.cases(choice, it, use)]

    def cases(self, choice: Choice, option: Schema, use: Use) -> list[Case]:
        if option.words:
            doc = option.doc if "const" in option.body else ""
            return [Case(word, Spelling.WORD, Primitive.NOTHING, doc) for word in option.words]
        if choice.tag:
            word = option.properties[choice.tag].words[0]
            name = pascal(word) + choice.name
            record = self.named.get(name) or self.declare(Record(name, option.doc), choice.uses)
            assert isinstance(record, Record)
            record.tag = (choice.tag, word)
            self.fill(record, option, name, use)
            return [Case(word, Spelling.TAGGED, record, option.doc)]
        if len(option.properties) == 1 and option.body.get("additionalProperties") is False:
            [(key, value)] = option.properties.items()
            payload = self.type_of(value, choice.name + pascal(key), use)
            return [Case(key, Spelling.KEYED, payload, option.doc)]
        place = choice.name + "".join(map(pascal, list(option.properties)[:1] or ["item"]))
        payload = self.type_of(option, place, use)
        return [
            Case(option.resolved()[0] or case_name(payload), Spelling.BARE, payload, option.doc)
        ]


def case_name(payload: Type) -> str:
    match payload:
        case Primitive():
            return pascal(payload.name)
        case Record() | Choice():
            return payload.name
    return type(payload).__name__.removesuffix("Of")
