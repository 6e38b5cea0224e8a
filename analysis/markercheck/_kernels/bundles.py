"""Passes a named tuple between kernels by its address.

Numba would spell it out at every call, as seven arguments for each array: hundreds for a `Path`.
"""

from typing import Any, TypeVar

from numba import extending, typeof, types
from numba.core import cgutils
from numba.core.typing import templates

Fields = TypeVar("Fields", bound=type)


class _Bundle(types.Type):
    def __init__(self, value: Any, context: Any) -> None:
        self.names, self.fields = value._fields, types.Tuple([typeof(field) for field in value])
        super().__init__(f"{type(value).__name__}({self.fields})")


def bundle(named_tuple: Fields) -> Fields:
    """Have kernels take this class of named tuple by address. They can only read its fields."""
    extending.typeof_impl.register(named_tuple)(_Bundle)
    return named_tuple


@extending.register_model(_Bundle)
class _Address(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Bundle) -> None:
        super().__init__(manager, kind, manager[kind.fields].get_value_type().as_pointer())

    def from_argument(self, builder: Any, address: Any) -> Any:
        """Promise that no write to an array changes a field, so that loops need read it only once."""
        address.add_attribute("noalias")
        return address


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):
    key = _Bundle

    def generic_resolve(self, kind: _Bundle, name: str) -> Any:  # type: ignore[override]
        return kind.fields[kind.names.index(name)]


@extending.lower_getattr_generic(_Bundle)
def _read(context: Any, builder: Any, kind: _Bundle, address: Any, name: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, address, 0, kind.names.index(name)))


@extending.unbox(_Bundle)
def _from_python(kind: _Bundle, value: Any, c: Any) -> Any:
    fields = c.unbox(kind.fields, value)
    return extending.NativeValue(cgutils.alloca_once_value(c.builder, fields.value), fields.is_error)
