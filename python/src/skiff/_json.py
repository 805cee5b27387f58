"""JSON for the package's own messages, which a test that stubs `json.dumps` does not reach."""

from json import JSONDecoder, JSONEncoder

dumps = JSONEncoder().encode
loads = JSONDecoder().decode
