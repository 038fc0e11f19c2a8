"""A client of a notebook widget that needs no browser."""

import json
import secrets


class WidgetClient:
    def __init__(self, widget):
        self.widget, self.view_id, self.sequence_number, self.reply = widget, secrets.token_hex(4), 0, {}
        self.send_request()

    def send_request(self, **request):
        sent = []
        self.widget.send = lambda message, buffers=(): sent.append((message, buffers))
        request |= {"session": self.view_id, "restore": {}, "language": self.widget._config["language"]}
        self.widget._handle_custom_msg({"view": self.view_id, "request": request}, [])
        [content] = [buffers[0] for message, buffers in sent if message["kind"] == "reply"]
        self.reply = json.loads(content)
        assert "error" not in self.reply
        return self.reply

    def send_action(self, action, **fields):
        self.sequence_number += 1
        message = {"do": action, "n": self.sequence_number, "lesson": self.reply["state"]["lesson"]}
        reply = self.send_request(actions=[message | fields])
        return self.navigate(reply["destination"]) if reply["destination"] else reply

    def navigate(self, page):
        self.widget._handle_custom_msg({"view": self.view_id, "page": page}, [])
        return self.send_request()

    @property
    def frame(self):
        return self.reply["frames"][str(self.reply["index"])]

    def fetch_frames(self):
        """Return every frame that Play shows."""
        scene = self.send_request()["scene"]
        frames = self.send_request(renderer=scene["renderer"], frames=scene["playback_indices"])["frames"]
        return [frames[str(index)] for index in scene["playback_indices"]]
