//! The parts of a URL or a bind address, and who can reach its host. Nothing here calls the host or needs patterns.

use std::net::Ipv6Addr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Loopback,
    /// A private range, a name with no dot, or a name under a suffix such as `.internal`.
    Private,
    LinkLocal,
    /// A cloud's instance metadata service.
    Metadata,
    /// `0.0.0.0`, `::`, `*`, or a port with no host.
    AllInterfaces,
    Public,
    /// There is no host, or it is a variable or a template slot.
    Unknown,
}

/// Each part is a slice of the parsed text, and is empty when absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address<'a> {
    pub scheme: &'a str,
    pub user: &'a str,
    pub password: &'a str,
    /// Without an IPv6 address's brackets, or a name's final dot.
    pub host: &'a str,
    pub port: &'a str,
    /// The path, query and fragment. For a URL such as `data:…`, all that follows the colon.
    pub rest: &'a str,
}

impl<'a> Address<'a> {
    /// Reads `https://user:pass@host:443/path`, `data:text/html,…`, `host:8080`, `[::]:80`, `::1` or `:8080`.
    #[inline(never)]
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim_ascii();
        let (name, after) = cut(text, text.bytes().position(|byte| !is_scheme_byte(byte)));
        let has_colon = name.as_bytes().first().is_some_and(u8::is_ascii_alphabetic) && after.starts_with(':');
        let (scheme, located) = match after.as_bytes() {
            [_, b'/', b'/', ..] if has_colon => (name, tail(after, 3)),
            [_, b'0'..=b'9' | b':' | b'$' | b'{', ..] => ("", text),
            _ if has_colon && text.parse::<Ipv6Addr>().is_err() => {
                return Self { scheme: name, rest: tail(after, 1), ..Self::default() };
            }
            _ => ("", text),
        };
        // Clients end the authority at a backslash too, so `a.example\@b.example` goes to `a.example`.
        let (authority, rest) = cut(located, located.bytes().position(|byte| b"/?#\\".contains(&byte)));
        let (account, endpoint) = match authority.bytes().rposition(|byte| byte == b'@') {
            Some(at) => (cut(authority, Some(at)).0, tail(authority, at + 1)),
            None => ("", authority),
        };
        let (user, password) = cut(account, first_colon(account));
        let (host, port) = host_and_port(endpoint);
        Self { scheme, user, password: tail(password, 1), host, port, rest }
    }

    /// Whether the scheme is one of these, in any case.
    pub fn has_scheme(&self, schemes: &[&str]) -> bool {
        schemes.iter().any(|scheme| self.scheme.eq_ignore_ascii_case(scheme))
    }

    /// Whether the host is `domain` or a name under it.
    #[inline(never)]
    pub fn is_under(&self, domain: &str) -> bool {
        let (front, back) = cut(self.host, Some(self.host.len().saturating_sub(domain.len())));
        back.eq_ignore_ascii_case(domain) && (front.is_empty() || front.ends_with('.'))
    }

    /// Whether the host is an IP address and not a name.
    pub fn is_numeric(&self) -> bool {
        ipv4(self.host).is_some() || ipv6(self.host).is_some()
    }

    #[inline(never)]
    pub fn reach(&self) -> Reach {
        const PRIVATE: [&str; 9] =
            ["internal", "local", "lan", "corp", "intranet", "home.arpa", "localdomain", "svc", "consul"];
        let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) || !byte.is_ascii();
        if let Some(address) = ipv6(self.host) {
            return ipv6_reach(address);
        }
        match self.host {
            "*" => Reach::AllInterfaces,
            "" if !self.port.is_empty() => Reach::AllInterfaces,
            host if host.is_empty() || !host.bytes().all(is_name_byte) => Reach::Unknown,
            // As a bind address, a small bare number is a port, and says nothing of the interface.
            host if self.scheme.is_empty() && matches!(number(host.as_bytes()), Some(1..=65535)) => Reach::Unknown,
            host if let Some(address) = ipv4(host) => ipv4_reach(address),
            _ if self.is_under("localhost") || self.is_under("localhost.localdomain") => Reach::Loopback,
            _ if self.is_under("metadata.google.internal") || self.is_under("metadata.goog") => Reach::Metadata,
            host if !host.as_bytes().contains(&b'.') => Reach::Private,
            _ if PRIVATE.iter().any(|suffix| self.is_under(suffix)) => Reach::Private,
            _ => Reach::Public,
        }
    }
}

fn is_scheme_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+-.".contains(&byte)
}

fn cut(text: &str, at: Option<usize>) -> (&str, &str) {
    at.and_then(|at| text.split_at_checked(at)).unwrap_or((text, ""))
}

fn tail(text: &str, from: usize) -> &str {
    text.get(from..).unwrap_or_default()
}

/// The colon of a variable such as `${env:HOST}` separates nothing.
fn first_colon(text: &str) -> Option<usize> {
    let mut is_enclosed = false;
    text.bytes().position(|byte| {
        is_enclosed = byte == b'{' || (is_enclosed && byte != b'}');
        byte == b':' && !is_enclosed
    })
}

fn host_and_port(endpoint: &str) -> (&str, &str) {
    if endpoint.starts_with('[') {
        let (host, port) = cut(endpoint, endpoint.bytes().position(|byte| byte == b']'));
        return (tail(host, 1), tail(port, 2));
    }
    if ipv6(endpoint).is_some() {
        return (endpoint, "");
    }
    // Node and netstat write every interface's port 80 as `:::80`.
    let colon = if endpoint.starts_with(":::") { Some(2) } else { first_colon(endpoint) };
    let (host, port) = cut(endpoint, colon);
    (host.strip_suffix('.').unwrap_or(host), tail(port, 1))
}

fn number(digits: &[u8]) -> Option<u32> {
    let (radix, digits) = match digits {
        [] => return None,
        [b'0', b'x' | b'X', rest @ ..] => (16, rest),
        [b'0', rest @ ..] => (8, rest),
        _ => (10, digits),
    };
    digits.iter().try_fold(0u32, |sum, digit| sum.checked_mul(radix)?.checked_add(char::from(*digit).to_digit(radix)?))
}

/// As resolvers read it: `127.1`, `0x7f000001` and `0177.0.0.1` are all `127.0.0.1`.
fn ipv4(host: &str) -> Option<[u8; 4]> {
    let mut parts = host.as_bytes().split(|byte| *byte == b'.');
    let last = number(parts.next_back()?)?;
    let (mut address, mut free_bits) = (0, 32);
    for part in parts {
        free_bits = Some(free_bits - 8).filter(|bits| *bits > 0)?;
        address |= u32::from(u8::try_from(number(part)?).ok()?) << free_bits;
    }
    (u64::from(last) >> free_bits == 0).then_some((address | last).to_be_bytes())
}

fn ipv6(host: &str) -> Option<Ipv6Addr> {
    cut(host, host.bytes().position(|byte| byte == b'%')).0.parse().ok()
}

fn ipv4_reach(address: [u8; 4]) -> Reach {
    match address {
        [0, 0, 0, 0] => Reach::AllInterfaces,
        [127, ..] => Reach::Loopback,
        [169, 254, 169, 254] | [169, 254, 170, 2 | 23] | [100, 100, 100, 200] => Reach::Metadata,
        [169, 254, ..] => Reach::LinkLocal,
        [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] => Reach::Private,
        _ => Reach::Public,
    }
}

fn ipv6_reach(address: Ipv6Addr) -> Reach {
    match address.segments() {
        _ if let Some(mapped) = address.to_ipv4_mapped() => ipv4_reach(mapped.octets()),
        [0, 0, 0, 0, 0, 0, 0, 0] => Reach::AllInterfaces,
        [0, 0, 0, 0, 0, 0, 0, 1] => Reach::Loopback,
        [0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254] => Reach::Metadata,
        [0xfe80..=0xfebf, ..] => Reach::LinkLocal,
        [0xfc00..=0xfdff, ..] => Reach::Private,
        _ => Reach::Public,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_cut_into_its_parts() {
        for (text, parts) in [
            ("https://ann:p@ss@db.example:8443/a?b#c", ["https", "ann", "p@ss", "db.example", "8443", "/a?b#c"]),
            (" HTTP://Shop.Example./ ", ["HTTP", "", "", "Shop.Example", "", "/"]),
            ("http://[::1]:80?x", ["http", "", "", "::1", "80", "?x"]),
            (r"https://a.example\@b.example/", ["https", "", "", "a.example", "", r"\@b.example/"]),
            ("https://a.example/@b.example", ["https", "", "", "a.example", "", "/@b.example"]),
            ("pg://${env:U}:${env:P}@${H:-db}:${PORT}", ["pg", "${env:U}", "${env:P}", "${H:-db}", "${PORT}", ""]),
            ("file:///etc/hosts", ["file", "", "", "", "", "/etc/hosts"]),
            ("data:text/html,hi", ["data", "", "", "", "", "text/html,hi"]),
            ("localhost:8080/mcp", ["", "", "", "localhost", "8080", "/mcp"]),
            ("fd12:ab::1", ["", "", "", "fd12:ab::1", "", ""]),
            (":::80", ["", "", "", "::", "80", ""]),
            (":80", ["", "", "", "", "80", ""]),
        ] {
            let Address { scheme, user, password, host, port, rest } = Address::parse(text);
            assert_eq!([scheme, user, password, host, port, rest], parts, "{text}");
        }
    }

    #[test]
    fn every_spelling_of_a_host_has_the_same_reach() {
        for (reach, texts) in [
            (Reach::Loopback, "localhost LOCALHOST.:1 app.localhost 127.0.0.1 127.1 ::1 [::ffff:127.0.0.1]:80"),
            (Reach::Loopback, "http://2130706433/ http://0x7f000001 http://0177.0.0.1"),
            (Reach::AllInterfaces, "0.0.0.0 0.0.0.0:8080 0 :: [::]:80 :8080 *:80 http://0.0.0.0/mcp"),
            (Reach::Private, "10.1.2.3 172.16.0.1 172.31.9.9 192.168.1.5:80 100.64.0.1 fd12::1 http://db a.internal"),
            (Reach::LinkLocal, "169.254.1.1 fe80::1%eth0 [fe80::2]:80"),
            (Reach::Metadata, "169.254.169.254 http://2852039166 metadata.google.internal [fd00:ec2::254]"),
            (Reach::Public, "172.32.0.1 203.0.113.9 2001:db8::1 localhost.shop.example 127.0.0.1.shop.example"),
            (Reach::Public, "http://localhost@shop.example plan.example 10.0.0.256 10.1.1.1.1 é.example"),
            (Reach::Unknown, "${HOST} https://{tenant}.example $HOST:80 8080 file:///tmp data:,x"),
        ] {
            for text in texts.split(' ') {
                assert_eq!(Address::parse(text).reach(), reach, "{text}");
            }
        }
    }

    #[test]
    fn a_domain_covers_only_whole_labels() {
        let is_under = |host| Address::parse(host).is_under("shop.example");
        assert!(is_under("shop.example") && is_under("https://API.Shop.example./v1"));
        assert!(!is_under("myshop.example") && !is_under("shop.example.other.example") && !is_under("ééééééx"));
    }

    #[test]
    fn no_short_text_panics_or_invents_a_part() {
        let pieces = ["", "a", "0", ":", "//", "@", "[", "]", ".", "é", "{", "%"];
        for mut choice in 0..pieces.len().pow(5) {
            let mut text = String::new();
            for _ in 0..5 {
                text += pieces[choice % pieces.len()];
                choice /= pieces.len();
            }
            let address = Address::parse(&text);
            assert!(text.contains(address.host) && text.ends_with(address.rest), "{text}");
            assert!(address.reach() != Reach::Public || !address.host.is_empty(), "{text}");
        }
    }
}
