"""A websocket that a test can use without being asynchronous itself."""

import asyncio
import json

import websockets


class Socket:
    """Opens `path` on a server, with the cookies of `client`, a `requests.Session`."""

    def __init__(self, server_url, path, client=None, origin=None):
        cookies = client.cookies.items() if client else []
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies)}

        async def connect():
            url = server_url.replace("http", "ws", 1) + path
            return await websockets.connect(
                url, origin=origin, extra_headers=headers, max_size=None
            )

        self.loop = asyncio.new_event_loop()
        try:
            self.socket = self._wait(connect())
        except BaseException:
            self.loop.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def send(self, message):
        self._wait(self.socket.send(json.dumps(message)))

    def receive(self):
        """The next message that is not a report of progress."""
        while "progress" in (message := json.loads(self._wait(self.socket.recv()))):
            pass
        return message

    def ask(self, message):
        self.send(message)
        return self.receive()

    def close(self):
        self._wait(self.socket.close())
        self.loop.close()

    def _wait(self, step):
        return self.loop.run_until_complete(asyncio.wait_for(step, 30))
