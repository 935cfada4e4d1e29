//! Pairs the messages that two decoders found in one frame.

use super::reading::MessageReading;

/// The old and the new reading of a message, as indexes; one can be missing.
pub(super) type AlignedPair = [Option<usize>; 2];

/// Pairs by slot, or else by code. Among messages of one type, those that `agree` are paired first.
pub(super) fn align(
    old: &[MessageReading],
    new: &[MessageReading],
    agree: impl Fn(&MessageReading, &MessageReading) -> bool,
) -> Vec<AlignedPair> {
    let has_slots = old.iter().chain(new).all(|reading| reading.slot.is_some());
    if !has_slots && old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same_type(old, new)) {
        return (0..old.len()).map(|index| [Some(index); 2]).collect();
    }
    let mut partners = vec![None; old.len()];
    let mut left = Vec::from_iter(0..new.len());
    let mut pair_by = |fits: &dyn Fn(&MessageReading, &MessageReading) -> bool| {
        for (reading, partner) in old.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = left.iter().position(|&index| fits(reading, &new[index])).map(|place| left.remove(place));
        }
    };
    pair_by(&|old, new| old.slot.is_some() && old.slot == new.slot);
    if !has_slots {
        let may_be =
            |old: &MessageReading, new: &MessageReading| old.slot.and(new.slot).is_none() && is_same_type(old, new);
        pair_by(&|old, new| may_be(old, new) && agree(old, new));
        pair_by(&may_be);
    }
    let paired = partners.into_iter().enumerate().map(|(index, partner)| [Some(index), partner]);
    paired.chain(left.into_iter().map(|index| [None, Some(index)])).collect()
}

fn is_same_type(old: &MessageReading, new: &MessageReading) -> bool {
    fn fits<T: PartialEq>(old: Option<T>, new: Option<T>) -> bool {
        old.zip(new).is_none_or(|(old, new)| old == new)
    }
    let codes_decide = old.opcode.and(new.opcode).is_some() && old.subtype.is_some() == new.subtype.is_some();
    fits(old.direction, new.direction)
        && fits(old.opcode, new.opcode)
        && fits(old.subtype, new.subtype)
        && (codes_decide || fits(old.name.as_ref(), new.name.as_ref()))
}
