#include "views/panel.hpp"

namespace syncscope::inspector {

Panel::Panel(Session& session, Changes interest, QWidget* parent)
    : QWidget(parent), session_(session) {
    connect(&session, &Session::changed, this, [this, interest](Changes changes) {
        missed_ |= changes & (interest | Change::Opened | Change::Theme);
        catchUp();
    });
}

Panel::~Panel() {
    session_.series().forget(this);
}

void Panel::setCovered(bool covered) {
    covered_ = covered;
    if (covered) {
        rest();
    } else {
        catchUp();
    }
}

void Panel::showEvent(QShowEvent* /*event*/) {
    catchUp();
}

void Panel::hideEvent(QHideEvent* /*event*/) {
    rest();
}

void Panel::catchUp() {
    if (missed_ && isVisible() && !covered_ && session_.isOpen()) {
        refresh(std::exchange(missed_, {}));
    }
}

void Panel::goToRow(std::optional<MatchTime> time, ClientId client, EntityId entity) {
    if (time) {
        session_.seek(*time);
    }
    if (std::ranges::count(session_.match().clients(), client, &recorder::ClientInfo::id) > 0) {
        session_.setClient(client);
    }
    if (entity != kNoEntity) {
        session_.setEntity(entity);
        session_.announce(Change::Framing);
    }
}

void Panel::rest() {
    pause();
    session_.series().forget(this);
    missed_ |= Change::Series;
}

} // namespace syncscope::inspector
