//! What each site held at the moment when the heap was largest.

/// Follows allocations and frees in one pass, at a constant cost for each.
#[derive(Default)]
pub struct Peak {
    sites: Vec<SiteUsage>,
    live_bytes: u64,
    most_bytes: u64,
    /// How many times `most_bytes` has been passed.
    records: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Held {
    pub bytes: u64,
    pub allocations: u64,
}

#[derive(Clone, Default)]
struct SiteUsage {
    now: Held,
    /// What it held at record number `record`. If there was a later record, the site has not
    /// changed since, and held `now`.
    then: Held,
    record: u64,
}

impl Peak {
    /// Sites are small numbers, in any order.
    pub fn allocate(&mut self, site: usize, bytes: u64) {
        let held = self.change(site);
        *held = Held { bytes: held.bytes + bytes, allocations: held.allocations + 1 };
        self.live_bytes += bytes;
        if self.live_bytes > self.most_bytes {
            (self.most_bytes, self.records) = (self.live_bytes, self.records + 1);
        }
    }

    /// Frees what that site allocated.
    pub fn free(&mut self, site: usize, bytes: u64) {
        let held = self.change(site);
        if held.allocations > 0 && held.bytes >= bytes {
            *held = Held { bytes: held.bytes - bytes, allocations: held.allocations - 1 };
            self.live_bytes -= bytes;
        }
    }

    /// The sites that held anything at the peak.
    pub fn sites(&self) -> impl Iterator<Item = (usize, Held)> {
        let held =
            |site: &SiteUsage| if site.record == self.records { site.then } else { site.now };
        self.sites.iter().map(held).enumerate().filter(|(_, held)| held.bytes > 0)
    }

    fn change(&mut self, site: usize) -> &mut Held {
        if site >= self.sites.len() {
            self.sites.resize(site + 1, SiteUsage::default());
        }
        let site = &mut self.sites[site];
        if site.record != self.records {
            (site.then, site.record) = (site.now, self.records);
        }
        &mut site.now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_copy_made_at_every_record() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let (mut peak, mut live, mut at_peak) = (Peak::default(), Vec::new(), Vec::new());
            let total = |blocks: &[(usize, u64)]| blocks.iter().map(|block| block.1).sum::<u64>();
            for _ in 0..100 {
                if live.is_empty() || random.bool() {
                    let (site, bytes) = (random.usize(..5), random.u64(1..100));
                    peak.allocate(site, bytes);
                    live.push((site, bytes));
                } else {
                    let (site, bytes) = live.swap_remove(random.usize(..live.len()));
                    peak.free(site, bytes);
                }
                if total(&live) > total(&at_peak) {
                    at_peak.clone_from(&live);
                }
            }
            let expected = (0..5).filter_map(|site| {
                let own: Vec<_> = at_peak.iter().copied().filter(|block| block.0 == site).collect();
                let held = Held { bytes: total(&own), allocations: own.len() as u64 };
                (!own.is_empty()).then_some((site, held))
            });
            assert_eq!(peak.sites().collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        }
    }
}
