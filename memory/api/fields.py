"""Arguments as models really send them: a list as a JSON string, one item for a list, null for absent."""

import difflib
from collections.abc import Collection
from typing import Any

from rest_framework import serializers
from rest_framework.fields import empty

from memory import limits
from memory.recall.refs import Ref
from memory.store import encoding, schema
from memory.store.encoding import Json


def unwrapped(value: Any) -> Any:
    """A list or an object that arrived inside a string."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return encoding.parse(value)
        except encoding.Damaged:
            # A path such as `[id].tsx` is not JSON, but this was meant to be.
            if value.lstrip().replace(" ", "").startswith(('["', "[{", '{"')):
                raise serializers.ValidationError(
                    "This is not valid JSON. Send a real list or object."
                ) from None
    return value


class Argument(serializers.Field):  # type: ignore[type-arg]
    default_error_messages = {"required": "This argument is required; add it."}

    def __init__(self, about: str = "", **options: Any) -> None:
        super().__init__(help_text=about, **options)

    def shape(self) -> Json:
        raise NotImplementedError

    def json_schema(self) -> Json:
        shown_default = isinstance(self.default, int | str) and bool(self.default)
        return (
            self.shape()
            | ({"description": self.help_text} if self.help_text else {})
            | ({"default": self.default} if shown_default else {})
        )


class Text(Argument):
    def to_internal_value(self, data: Any) -> str:
        if isinstance(data, bool) or not isinstance(data, str | int | float):
            raise serializers.ValidationError("Give a string.")
        return encoding.storable(str(data))

    def shape(self) -> Json:
        return {"type": "string"}


class Choice(Text):
    def __init__(self, options: Collection[str], about: str = "", **others: Any) -> None:
        super().__init__(about, **others)
        self.options = options

    def to_internal_value(self, data: Any) -> str:
        value = super().to_internal_value(data).strip().lower()
        if not value and self.default is not empty:
            return str(self.default)
        if value not in self.options:
            raise serializers.ValidationError(f"Use one of {', '.join(self.options)}.")
        return value

    def shape(self) -> Json:
        return {"type": "string", "enum": list(self.options)}


class Count(Argument):
    def to_internal_value(self, data: Any) -> int:
        return serializers.IntegerField(min_value=0, max_value=2**31).run_validation(data)  # type: ignore[no-any-return]

    def shape(self) -> Json:
        return {"type": "integer"}


class Budget(Count):
    """Characters of an answer. More than the most is the most; the answer counts what it leaves out."""

    def to_internal_value(self, data: Any) -> int:
        return min(super().to_internal_value(data), limits.REQUEST_BYTES)


class Switch(Argument):
    def __init__(self, about: str, default: bool = False) -> None:
        super().__init__(about, default=default)

    def to_internal_value(self, data: Any) -> bool:
        return bool(serializers.BooleanField().to_internal_value(data))

    def shape(self) -> Json:
        return {"type": "boolean"}


class Many(Argument):
    def __init__(
        self, item: Argument, about: str, *, commas: bool = False, most: int = 1000, **options: Any
    ) -> None:
        super().__init__(about, **(options or {"default": list}))
        self.item, self.commas, self.most = item, commas, most

    def to_internal_value(self, data: Any) -> list[Any]:
        data = unwrapped(data)
        if isinstance(data, str):
            data = [part.strip() for part in (data.split(",") if self.commas else [data]) if part.strip()]
        items = data if isinstance(data, list) else [data]
        if len(items) > self.most:
            raise serializers.ValidationError(
                f"It has {len(items)} entries; the limit is {self.most}. Send fewer."
            )
        values = []
        for position, item in enumerate(items):
            try:
                values.append(self.item.to_internal_value(item))
            except serializers.ValidationError as error:
                raise serializers.ValidationError({position: error.detail}) from None
        return values

    def shape(self) -> Json:
        return {"type": "array", "items": self.item.json_schema()}


class Anchor(Argument):
    """`{name, file_path}`, or the text `PATH::Name`."""

    def __init__(self, about: str = "", *, with_relation: bool = False, **options: Any) -> None:
        super().__init__(about, **options)
        self.with_relation = with_relation

    def to_internal_value(self, data: Any) -> Ref:
        data = unwrapped(data)
        if isinstance(data, str):
            return Ref.read(encoding.storable(data))
        if not isinstance(data, dict):
            raise serializers.ValidationError(
                'Give an object such as {"file_path": "a.py", "name": "Cart.total"}.'
            )
        path = data.get("file_path") or data.get("path") or data.get("file")
        values = [
            Text().to_internal_value(value or "") for value in (path, data.get("name"), data.get("relation"))
        ]
        return Ref(values[0], values[1], values[2] or "affects")

    def shape(self) -> Json:
        properties = {
            "file_path": Text("Path."),
            "name": Text("Class.method"),
            **({"relation": Choice(schema.RELATIONS, "To the code.")} if self.with_relation else {}),
        }
        return {
            "type": "object",
            "properties": {name: field.json_schema() for name, field in properties.items()},
        }


def anchors(about: str, *, with_relation: bool = True, **options: Any) -> Many:
    return Many(Anchor(with_relation=with_relation), about, most=limits.ANCHORS, **options)


class Arguments(serializers.Serializer):  # type: ignore[type-arg]
    def to_internal_value(self, data: Any) -> Any:
        data = unwrapped(data)
        if not isinstance(data, dict):
            raise serializers.ValidationError({"non_field_errors": ["Give a JSON object."]})
        given = {name: value for name, value in data.items() if value is not None}
        # Passing over a misspelled argument would lose what it holds.
        if unknown := [name for name in given if name not in self.fields]:
            raise serializers.ValidationError({name: [self._about_unknown(name)] for name in unknown[:10]})
        return super().to_internal_value(given)

    def _about_unknown(self, name: str) -> str:
        close = difflib.get_close_matches(name[:80], list(self.fields), n=1)
        return "There is no such argument. " + (
            f"Did you mean `{close[0]}`?" if close else f"Use {', '.join(self.fields)}."
        )

    @classmethod
    def json_schema(cls) -> Json:
        fields: dict[str, Any] = cls._declared_fields
        required = [name for name, field in fields.items() if field.required]
        properties = {name: field.json_schema() for name, field in fields.items()}
        return {"type": "object", "properties": properties, **({"required": required} if required else {})}

    @classmethod
    def checked(cls, data: Any) -> Json:
        """Raises ValidationError."""
        return dict(cls().to_internal_value(data))


class Unchecked(Argument):
    """One of a batch. It is checked when its turn comes, so that one bad draft does not cost the others."""

    def __init__(self, arguments: type[Arguments], *, in_brief: bool = False) -> None:
        """`in_brief` describes only what is required: every session pays for the length of a schema."""
        super().__init__()
        self.arguments, self.in_brief = arguments, in_brief

    def to_internal_value(self, data: Any) -> Any:
        return data

    def shape(self) -> Json:
        shape = self.arguments.json_schema()
        if self.in_brief:
            shape["properties"] = {name: shape["properties"][name] for name in shape["required"]}
        return shape
