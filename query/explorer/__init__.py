"""A read-only web explorer and JSON API. Only `serving` can be imported without the extra `serve`."""
