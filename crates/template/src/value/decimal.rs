//! Numbers as decimal digits, for writing them.

/// `0.digits × 10^point`, so that rounding is half up on the decimal digits, as .NET's is.
#[derive(Clone)]
pub struct Decimal {
    pub negative: bool,
    /// The first is not zero.
    digits: Vec<u8>,
    point: i32,
}

impl Decimal {
    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text
            .trim_start_matches('-')
            .split_once('E')
            .unwrap_or((text.trim_start_matches('-'), "0"));
        let all: Vec<u8> =
            mantissa.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0').collect();
        let zeros = all.iter().take_while(|digit| **digit == 0).count();
        let point = mantissa.find('.').unwrap_or(mantissa.len()) as i32 - zeros as i32
            + exponent.parse::<i32>().ok()?;
        Some(Self { negative: text.starts_with('-'), digits: all[zeros..].to_vec(), point })
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    /// With all its digits, and an exponent where .NET writes one.
    pub fn shortest(mut self) -> String {
        while self.digits.pop_if(|digit| *digit == 0).is_some() {}
        let (sign, count) = (if self.negative { "-" } else { "" }, self.digits.len() as i32);
        if self.is_zero() {
            format!("{sign}0")
        } else if (-3..18).contains(&self.point) {
            format!("{sign}{}", self.fixed((count - self.point).max(0) as usize, false))
        } else {
            let (digits, exponent) = self.scientific(count as usize - 1);
            format!("{sign}{digits}E{exponent:+03}")
        }
    }

    pub fn scaled(&mut self, places: i32) -> &mut Self {
        self.point += if self.digits.is_empty() { 0 } else { places };
        self
    }

    fn round(&mut self, kept: i32) {
        let up = usize::try_from(kept)
            .ok()
            .and_then(|kept| self.digits.get(kept))
            .is_some_and(|digit| *digit >= 5);
        self.digits.truncate(kept.max(0) as usize);
        if up {
            while self.digits.pop_if(|digit| *digit == 9).is_some() {}
            match self.digits.last_mut() {
                Some(digit) => *digit += 1,
                None => (self.digits, self.point) = (vec![1], self.point + 1),
            }
        }
    }

    pub fn fixed(&mut self, places: usize, grouped: bool) -> String {
        self.round(self.point + places as i32);
        let mut out = String::new();
        for at in (self.point - 1).min(0)..self.point + places as i32 {
            match self.point - at {
                0 => out.push('.'),
                left if grouped && left > 0 && left % 3 == 0 && !out.is_empty() => out.push(','),
                _ => {}
            }
            out.push(
                (b'0' + usize::try_from(at).ok().and_then(|at| self.digits.get(at)).unwrap_or(&0))
                    as char,
            );
        }
        out
    }

    pub fn scientific(&self, places: usize) -> (String, i32) {
        let mut rounded = self.clone();
        rounded.round(places as i32 + 1);
        let exponent = if rounded.digits.is_empty() { 0 } else { rounded.point - 1 };
        rounded.point = 1;
        (rounded.fixed(places, false), exponent)
    }
}
