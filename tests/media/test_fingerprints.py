import hashlib
import io

from hypothesis import given
from hypothesis import strategies as st

from cotag.media import open_video, read_parts
from cotag.media.fingerprints import FingerprintedFile
from tests.media.clips import write_shots


class Counting(io.BytesIO):
    count = 0

    def readinto(self, buffer):
        size = super().readinto(buffer)
        self.count += size
        return size


@given(st.binary(), st.lists(st.tuples(st.integers(0, 99), st.integers(0, 30))))
def test_the_fingerprint_is_the_same_however_the_file_was_read(data, reads):
    file = FingerprintedFile(io.BytesIO(data))
    for position, size in reads:
        file.seek(position)
        assert file.read(size) == data[position : position + size]
    assert file.fingerprint() == hashlib.sha256(data).hexdigest()[:32]


def test_decoding_and_the_fingerprint_share_one_pass(tmp_path):
    path = write_shots(tmp_path / "a.mov", [100, 100], codec="prores", audio=True)
    disk = Counting(path.read_bytes())
    file = FingerprintedFile(disk)
    with open_video(path, file) as video:
        assert len({part.shot for part in read_parts(video, 32)}) == 2
    count = disk.count
    assert file.fingerprint() == hashlib.sha256(path.read_bytes()).hexdigest()[:32]
    assert disk.count == count < 1.1 * path.stat().st_size
