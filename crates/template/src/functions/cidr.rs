//! Address ranges, in IPv4 and IPv6.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::Value;
use crate::failure::{Failure, Outcome};

struct Network {
    first: u128,
    prefix: u32,
    /// 32 or 128.
    bits: u32,
}

impl Network {
    fn of(value: &Value) -> Outcome<Self> {
        Self::parse(value.text()?)
            .ok_or_else(|| Failure::expected("a range such as '10.0.0.0/16'", value))
    }

    fn parse(text: &str) -> Option<Self> {
        let (address, prefix) = text
            .trim()
            .split_once('/')
            .map_or((text, None), |(address, prefix)| (address, Some(prefix)));
        let (address, bits) = match address.parse().ok()? {
            IpAddr::V4(address) => (address.to_bits().into(), 32),
            IpAddr::V6(address) => (address.to_bits(), 128),
        };
        let prefix = match prefix {
            Some(mask) if mask.contains('.') => {
                mask.parse::<Ipv4Addr>().ok()?.to_bits().leading_ones()
            }
            Some(prefix) => prefix.parse().ok().filter(|prefix| *prefix <= bits)?,
            None if bits == 128 => 64,
            // With no prefix, the address's class decides.
            None => 8 * ((address as u32).leading_ones() + 1).min(3),
        };
        Some(Self { first: address & !host_mask(bits - prefix), prefix, bits })
    }

    fn last(&self) -> u128 {
        self.first | host_mask(self.bits - self.prefix)
    }

    fn show(&self, address: u128) -> String {
        match self.bits {
            32 => Ipv4Addr::from_bits(address as u32).to_string(),
            _ => Ipv6Addr::from_bits(address).to_string(),
        }
    }
}

fn host_mask(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits).unwrap_or(0)
}

pub fn parse(arguments: &[Value]) -> Outcome {
    let network = Network::of(&arguments[0])?;
    let (first, last) = (network.first, network.last());
    let usable = match (network.bits, network.prefix) {
        (128, _) => (first, last),
        (_, 31..) => (first, first),
        _ => (first + 1, last - 1),
    };
    let addresses = [
        ("network", first),
        ("netmask", !(last - first)),
        ("broadcast", last),
        ("firstUsable", usable.0),
        ("lastUsable", usable.1),
    ];
    let addresses =
        addresses.into_iter().filter(|(name, _)| network.bits == 32 || *name != "broadcast");
    let members = addresses.map(|(name, address)| (name, network.show(address).into()));
    Ok(Value::object(members.chain([("cidr", Value::Int(network.prefix.into()))])))
}

pub fn subnet(arguments: &[Value]) -> Outcome {
    let network = Network::of(&arguments[0])?;
    let prefix = u32::try_from(arguments[1].int()?)
        .ok()
        .filter(|prefix| (network.prefix..=network.bits).contains(prefix));
    let prefix = prefix.ok_or_else(|| {
        Failure::expected(
            &format!("a prefix from {} to {}", network.prefix, network.bits),
            &arguments[1],
        )
    })?;
    let last = host_mask(prefix - network.prefix);
    let index = u128::try_from(arguments[2].int()?).ok().filter(|index| *index <= last);
    let index = index
        .ok_or_else(|| Failure::expected(&format!("an index from 0 to {last}"), &arguments[2]))?;
    Ok(format!(
        "{}/{prefix}",
        network.show(network.first | index.checked_shl(network.bits - prefix).unwrap_or(0))
    )
    .into())
}

pub fn host(arguments: &[Value]) -> Outcome {
    let network = Network::of(&arguments[0])?;
    let address = network.first.checked_add_signed(i128::from(arguments[1].int()?) + 1);
    let hosts = (network.last() - network.first).saturating_sub(1);
    match address.filter(|address| *address < network.last()) {
        Some(address) => Ok(network.show(address).into()),
        None => Err(Failure::expected(
            &format!("an index below the range's {hosts} hosts"),
            &arguments[1],
        )),
    }
}
