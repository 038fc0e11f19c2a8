"""The reducer's setting values. They outlive its widgets, and so survive a change of page or language."""

from collections.abc import Mapping
from functools import partial
from typing import Self

import streamlit as st

from core.lessons.settings import Setting
from ui import widgets
from ui.language import translate

from .images import UploadStore


class ImagePageState:
    namespace: str  # the name of its catalogue file
    settings_by_name: Mapping[str, Setting]

    def __init__(self, store: UploadStore) -> None:
        self.store = store
        self.values = {name: setting.default for name, setting in self.settings_by_name.items()}

    @classmethod
    def get_current(cls) -> Self:
        """Return this visitor's state."""
        key = f"page-state-{cls.namespace}"
        if key not in st.session_state:
            st.session_state[key] = cls(UploadStore())
        return st.session_state[key]

    def set_value(self, name: str, value: object) -> None:
        self.values[name] = value

    def show_widget(self, name: str, setting: Setting | None = None) -> None:
        setting = setting or self.settings_by_name[name]
        widgets.show_setting(setting, self.namespace, self.values[name], partial(self.set_value, name))

    def get_visible_settings(self, location: str) -> list[str]:
        return [
            name
            for name, setting in self.settings_by_name.items()
            if setting.location == location and setting.enabled_when(self.values)
        ]

    def show_more_settings(self) -> None:
        if not (names := self.get_visible_settings("more")):
            return
        key = f"{self.namespace}-more"
        expander = st.expander(translate("lesson.more"), key=key, on_change="rerun", type="compact")
        if expander.open:
            with expander:
                for name in names:
                    self.show_widget(name)
