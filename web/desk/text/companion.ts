// The words of the side panel and the browser's menus, in every language.
const en = {
  'badge.live': 'an agent is at work',
  'badge.paused': 'paused while you use the page',
  'group.free': 'Free',
  'menu.send': 'Send selection to agent',
  'menu.pick': 'Pick an element',
  'menu.desk': 'Open the Desk',
  'panel.tab': 'This tab',
  'panel.empty': 'No tab is open. Agents’ tabs appear here as they work.',
  'console.why': 'This tab stands in for an agent’s while it clicks, so that your keyboard stays where you left it.',
  'session.end': 'End session',
  'session.end.loss': 'The browser closes, and its tabs, sign-ins and history are deleted. Saved files stay.',
  'session.end.verb': 'End and delete',
};

const zh: typeof en = {
  'badge.live': '智能体正在工作',
  'badge.paused': '你使用页面期间已暂停',
  'group.free': '空闲',
  'menu.send': '将所选内容发送给智能体',
  'menu.pick': '选取元素',
  'menu.desk': '打开工作台',
  'panel.tab': '此标签页',
  'panel.empty': '没有打开的标签页。智能体工作时，其标签页会显示在这里。',
  'console.why': '智能体点击时，此标签页会暂时代替它，让键盘焦点留在原处。',
  'session.end': '结束会话',
  'session.end.loss': '浏览器将关闭，其标签页、登录状态和历史记录将被删除。已保存的文件会保留。',
  'session.end.verb': '结束并删除',
};

const ko: typeof en = {
  'badge.live': '에이전트 작업 중',
  'badge.paused': '페이지를 사용하는 동안 일시 중지됨',
  'group.free': '사용 안 함',
  'menu.send': '선택 영역을 에이전트에게 보내기',
  'menu.pick': '요소 선택',
  'menu.desk': '데스크 열기',
  'panel.tab': '이 탭',
  'panel.empty': '열린 탭이 없습니다. 에이전트가 작업하면 탭이 여기에 나타납니다.',
  'console.why': '에이전트가 클릭하는 동안 이 탭이 대신 앞에 나와 키보드 포커스를 그대로 둡니다.',
  'session.end': '세션 종료',
  'session.end.loss': '브라우저가 닫히고 탭, 로그인, 방문 기록이 삭제됩니다. 저장된 파일은 남습니다.',
  'session.end.verb': '종료하고 삭제',
};

export const companion = { en, zh, ko };
