//! Opens files that may be compressed. Their first bytes tell the format, whatever their name.

use flate2::bufread::GzDecoder;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

/// Enough to tell each format from any text.
const SIGNATURE_BYTES: u64 = 10;
const PACKED_BUFFER_BYTES: usize = 32 << 10;

/// The bytes of a file, after gzip, bzip2, xz or zstd is undone. Other files pass unchanged.
///
/// Archives that were joined together are read as one, as the command-line tools read them.
pub struct Unpacked {
    reader: Box<dyn Read + Send>,
    is_compressed: bool,
}

impl Unpacked {
    /// Opens the file at `path`.
    ///
    /// # Errors
    /// Fails if the file cannot be opened. A broken archive fails later, when it is read.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::new(File::open(path)?)
    }

    /// Unpacks what `source` gives.
    ///
    /// # Errors
    /// Fails if its first bytes cannot be read.
    pub fn new(mut source: impl Read + Send + 'static) -> io::Result<Self> {
        let mut signature = Vec::new();
        source.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut signature)?;
        let whole = Cursor::new(signature.clone()).chain(source);
        let packed = |whole| BufReader::with_capacity(PACKED_BUFFER_BYTES, whole);
        let reader: Box<dyn Read + Send> = match signature[..] {
            [0x1F, 0x8B, ..] => Box::new(GzipMembers(Some(GzDecoder::new(packed(whole))))),
            // `BZh1` alone could start a cell's name, so the mark of a block or of the end counts too.
            [b'B', b'Z', b'h', b'1'..=b'9', ref mark @ ..]
                if mark == b"1AY&SY" || mark == b"\x17rE8P\x90" =>
            {
                Box::new(bzip2::bufread::MultiBzDecoder::new(packed(whole)))
            }
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => {
                Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(packed(whole)))
            }
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
                Box::new(zstd::Decoder::with_buffer(packed(whole))?)
            }
            _ => return Ok(Self { reader: Box::new(whole), is_compressed: false }),
        };
        Ok(Self { reader, is_compressed: true })
    }

    /// Whether there is anything to undo.
    pub fn is_compressed(&self) -> bool {
        self.is_compressed
    }
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

impl std::fmt::Debug for Unpacked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Unpacked").field("is_compressed", &self.is_compressed).finish()
    }
}

/// Tapes and block devices pad a gzip file with zeros, which flate2's own reader refuses.
struct GzipMembers<Packed>(Option<GzDecoder<Packed>>);

impl<Packed: BufRead> Read for GzipMembers<Packed> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let rest = member.get_mut().fill_buf()?;
            match rest.iter().take_while(|&&byte| byte == 0).count() {
                _ if rest.is_empty() => self.0 = None,
                0 => self.0 = self.0.take().map(|done| GzDecoder::new(done.into_inner())),
                zeros => member.get_mut().consume(zeros),
            }
        }
        Ok(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &[u8] = b"module m; INV u (.A(a), .Y(y)); endmodule\n";

    fn archives() -> [Vec<u8>; 4] {
        let all = |mut reader: Box<dyn Read>| {
            let mut packed = Vec::new();
            reader.read_to_end(&mut packed).unwrap();
            packed
        };
        [
            all(Box::new(flate2::read::GzEncoder::new(TEXT, flate2::Compression::fast()))),
            all(Box::new(bzip2::read::BzEncoder::new(TEXT, bzip2::Compression::fast()))),
            all(Box::new(liblzma::read::XzEncoder::new(TEXT, 0))),
            zstd::encode_all(TEXT, 1).unwrap(),
        ]
    }

    fn unpacked(bytes: &[u8]) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        Unpacked::new(Cursor::new(bytes.to_vec()))?.read_to_end(&mut text).map(|_| text)
    }

    #[test]
    fn joined_archives_are_read_to_their_end_and_cut_ones_fail() {
        for packed in archives() {
            assert_eq!(unpacked(&packed).unwrap(), TEXT);
            assert_eq!(unpacked(&packed.repeat(3)).unwrap(), TEXT.repeat(3));
            for length in SIGNATURE_BYTES as usize..packed.len() {
                assert!(unpacked(&packed[..length]).is_err(), "{length} of {packed:x?}");
            }
        }
    }

    #[test]
    fn gzip_may_end_in_zeros_but_not_in_other_bytes() {
        let [gzip, ..] = archives();
        for zeros in [1, 512, 100_000] {
            assert_eq!(unpacked(&[gzip.clone(), vec![0; zeros]].concat()).unwrap(), TEXT);
        }
        assert!(unpacked(&[&gzip[..], b"\0\0module lost; endmodule"].concat()).is_err());
    }

    #[test]
    fn short_text_and_text_like_a_signature_pass_unchanged() {
        for text in [&b""[..], b";", b"BZh1 u (a, y);", b"x y (z);"] {
            assert_eq!(unpacked(text).unwrap(), text);
        }
    }
}
