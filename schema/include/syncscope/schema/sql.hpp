#pragma once

#include <string_view>

namespace syncscope {

/// The statements of tables.sql.
std::string_view tablesSql();

/// The statements of views.sql. Each view begins with "CREATE VIEW ".
std::string_view viewsSql();

} // namespace syncscope
